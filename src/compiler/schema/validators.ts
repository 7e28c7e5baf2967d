// In the build, Ajv has run ahead of time, and its output takes the place of this file.
import { Ajv, type CodeOptions, type ValidateFunction } from 'ajv';
import { SCHEMAS } from './schemas.ts';

let ajv: Ajv | undefined;

export function validatorOf(name: string): ValidateFunction | undefined {
  return (ajv ??= createAjv({ optimize: false })).getSchema(name);
}

export function createAjv(code: CodeOptions): Ajv {
  return new Ajv({
    schemas: SCHEMAS,
    allErrors: true,
    verbose: true,
    strict: false,
    // The schemas are ours, and tests check them.
    meta: false,
    validateSchema: false,
    inlineRefs: false,
    messages: false,
    code,
  });
}
