import type { Tool } from '../program/tool.ts';
import { definedTool, type ToolFields } from './definition.ts';
import { jsonSchemaOf, type StandardSchema } from './standard-schema.ts';

export interface HostSignature extends ToolFields {
  input?: StandardSchema;
}

/** The tool for a function that a host program passes in. Throws a `DefinitionFault`. */
export function hostTool(name: string, given: HostSignature = {}): Tool {
  const { signature, input } = given;
  const parameters = given.parameters ?? (input && jsonSchemaOf(input));
  return {
    ...definedTool(name, { ...given, parameters }),
    ...((signature !== undefined || input) && { keepsInputs: true }),
    origin: { kind: 'host' },
  };
}
