import standaloneCode from 'ajv/dist/standalone/index.js';
import { schemaIn } from '../../dist/compiler/schema/files.js';
import { compilerOfSchemas } from '../../dist/compiler/schema/validators.js';

/** An esbuild plugin that compiles our own schemas now, so that the CLI needn't at every start. */
export const compiledValidators = {
  name: 'compiled-validators',
  setup: ({ onLoad }) =>
    onLoad({ filter: /src.compiler.schema.validators\.ts$/ }, () => {
      const parts = Object.keys(schemaIn('bot').definitions).map(
        (key) => `bot#/definitions/${key}`,
      );
      const names = Object.fromEntries(['config', 'test', ...parts].map((name) => [name, name]));
      const code = standaloneCode(compilerOfSchemas({ source: true }), names);
      const contents = `const exports = {};${code}\nexport const validatorOf = (name) => exports[name];`;
      return { contents };
    }),
};
