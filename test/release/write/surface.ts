import { equal } from 'node:assert/strict';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { testExamples } from '../releases.ts';
import { SURFACES, typeErrorsOf } from '../surface.ts';
import { writeJson, type Target } from './target.ts';

export async function writeSurface({ build, folder, scratch }: Target) {
  mkdirSync(folder, { recursive: true });
  for (const [name, linesOf] of Object.entries(SURFACES)) {
    const lines = new Set(await linesOf(build, scratch));
    writeFileSync(join(folder, `${name}.txt`), `${[...lines].join('\n')}\n`);
  }
  equal(await typeErrorsOf(join(folder, 'program.mts'), build, scratch), '');
}

export async function writeExamples({ build, folder }: Target) {
  cpSync(join(build, 'bots'), join(folder, 'examples'), { recursive: true });
  writeJson(join(folder, 'examples.json'), await testExamples(build, folder));
}
