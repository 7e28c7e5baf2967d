import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from './support/folder.ts';

/** Lints a src/ in which each of these files imports one other, which is empty. */
function lint(imports: Record<string, string>) {
  const files = Object.entries(imports).flatMap(([file, target]) => [
    [`src/${file}`, `import '${'../'.repeat(file.split('/').length - 1)}${target}';`],
    [`src/${target}`, ''],
  ]);
  const cwd = folderWith(Object.fromEntries(files));
  const script = resolve('scripts/lint-imports.js');
  const { status, stdout } = spawnSync(process.execPath, [script], { cwd, encoding: 'utf8' });
  const errors = Array.from(stdout.matchAll(/error (\S+: \S+ → \S+)/g), ([, error]) => error);
  return { status, errors: errors.sort() };
}

test('imports may run one way, and outside the engine both ways between a folder and its own', () => {
  const imports = {
    'compiler/agents/a.ts': 'compiler/steps/b.ts',
    'compiler/compile.ts': 'compiler/agents/c.ts',
    'compiler/agents/d.ts': 'compiler/scope.ts',
    'engine/steps/e.ts': 'engine/state.ts',
    'engine/run.ts': 'program/bot.ts',
  };
  expect(lint(imports)).toEqual({ status: 0, errors: [] });
});

test('sibling folders may not form a cycle, even through their subfolders', () => {
  const imports = {
    'compiler/a/inner/1.ts': 'compiler/b/2.ts',
    'compiler/b/3.ts': 'compiler/c/inner/4.ts',
    'compiler/c/5.ts': 'compiler/a/6.ts',
    'compiler/a/7.ts': 'compiler/d/8.ts',
  };
  expect(lint(imports)).toEqual({
    status: 1,
    errors: [
      'no-folder-cycles: src/compiler/a → src/compiler/b',
      'no-folder-cycles: src/compiler/b → src/compiler/c',
      'no-folder-cycles: src/compiler/c → src/compiler/a',
    ],
  });
});

test('in the engine, a folder and its subfolder may not form one either', () => {
  const imports = { 'engine/run.ts': 'engine/steps/a.ts', 'engine/steps/b.ts': 'engine/state.ts' };
  expect(lint(imports)).toEqual({
    status: 1,
    errors: [
      'no-folder-cycles: src/engine → src/engine/steps',
      'no-folder-cycles: src/engine/steps → src/engine',
    ],
  });
});

test('a folder may import only the layers that are listed for it', () => {
  expect(lint({ 'tools/a.ts': 'compiler/b.ts', 'unlisted/c.ts': 'json/d.ts' })).toEqual({
    status: 1,
    errors: [
      'folder-has-no-layer: src/unlisted/c.ts → src/json/d.ts',
      'imports-of-tools: src/tools/a.ts → src/compiler/b.ts',
    ],
  });
});
