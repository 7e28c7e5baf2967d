import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';
import { expect, test } from 'vitest';

/** Every text that is given to something named `code`, as a property or a variable. */
function codesIn(file: string) {
  const codes: string[] = [];
  const take = (node: ts.Node): void => {
    if (ts.isStringLiteral(node)) codes.push(node.text);
    if (ts.isConditionalExpression(node)) [node.whenTrue, node.whenFalse].forEach(take);
  };
  const visit = (node: ts.Node): void => {
    const isNamed = ts.isPropertyAssignment(node) || ts.isVariableDeclaration(node);
    if (isNamed && ts.isIdentifier(node.name) && node.name.text === 'code' && node.initializer) {
      take(node.initializer);
    }
    node.forEachChild(visit);
  };
  visit(ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest));
  return codes;
}

test('docs/rules.md has one row for each code, and no other', () => {
  const codes = ['compiler', 'signatures', 'diagnostics', 'check', 'testing/format', 'tools/mcp']
    .map((name) => `src/${name}`)
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true, encoding: 'utf8' })
        .filter((name) => name.endsWith('.ts'))
        .flatMap((name) => codesIn(`${folder}/${name}`)),
    );
  const rows = readFileSync('docs/rules.md', 'utf8').matchAll(/^\| `(.+?)` +\| (error|warning)/gm);
  expect(Array.from(rows, (row) => row[1]).sort()).toEqual([...new Set(codes)].sort());
});
