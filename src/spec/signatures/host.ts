import type { Tool } from '../tool.ts';
import { definedTool, type Definition } from './definition.ts';
import { jsonSchemaOf, type StandardSchema } from './standard-schema.ts';

export interface HostSignature extends Definition {
  input?: StandardSchema;
}

/** The tool for a function that a host program passes in. Throws a `DefinitionFault`. */
export function hostTool(name: string, given: HostSignature = {}): Tool {
  const { description, instructions, signature, input, model, confirm } = given;
  const parameters = given.parameters ?? (input && jsonSchemaOf(input));
  return {
    ...definedTool(name, { description, instructions, signature, parameters, model, confirm }),
    ...((signature !== undefined || input) && { keepsInputs: true }),
    origin: { kind: 'host' },
  };
}
