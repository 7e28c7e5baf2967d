// Compiles our own schemas with Ajv's standalone mode. At each start, that would be a third of `check`.
import { writeFileSync } from 'node:fs';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { tsImport } from 'tsx/esm/api';

/** An esbuild plugin that leads the compiler to what `writeValidators` writes. */
export const useValidators = {
  name: 'use-validators',
  setup: ({ onLoad }) =>
    onLoad({ filter: /src.compiler.schema.validators\.ts$/ }, () => ({
      contents: `import { loadValidators } from '../../lazy.cjs';
        export const validatorOf = (name) => loadValidators()[name];`,
    })),
};

export async function writeValidators(file) {
  const { createAjv } = await tsImport('../../src/compiler/schema/validators.ts', import.meta.url);
  const ajv = createAjv({ source: true });
  const definitions = Object.keys(ajv.schemas.bot.schema.definitions);
  const names = ['config', 'test', ...definitions.map((key) => `bot#/definitions/${key}`)];
  writeFileSync(file, standaloneCode(ajv, Object.fromEntries(names.map((name) => [name, name]))));
}
