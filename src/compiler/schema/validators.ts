// The CLI's bundle has these validators ready compiled, in place of this file.
import { Ajv, type CodeOptions, type ValidateFunction } from 'ajv';
import { schemaIn } from './files.ts';

let ajv: Ajv | undefined;

export function validatorOf(name: string): ValidateFunction | undefined {
  return (ajv ??= compilerOfSchemas({ optimize: false })).getSchema(name);
}

export function compilerOfSchemas(code: CodeOptions): Ajv {
  return new Ajv({
    allErrors: true,
    verbose: true,
    strict: false,
    // The schemas are ours and tests check them, so start-up need not.
    meta: false,
    validateSchema: false,
    inlineRefs: false,
    messages: false,
    code,
    schemas: {
      // The loader sorts a bot's top level itself. Without it, ajv compiles only the parts in use.
      bot: { definitions: schemaIn('bot').definitions },
      config: schemaIn('config'),
      test: schemaIn('test'),
    },
  });
}
