import type { JsonSchema } from '../json/json.ts';
import type { Tool } from '../program/tool.ts';
import { DefinitionFault, parseArrow } from './arrow.ts';
import { confirmation } from './prose.ts';
import { isOpen, propertiesOf } from './schema.ts';

/** The fields of a `tool({...})`, whether a host passed them in or a file spells them out. */
export interface Definition {
  description?: string;
  instructions?: string;
  signature?: string;
  /** The schema of an object that holds the arguments. */
  parameters?: JsonSchema;
  model?: string;
  confirm?: string;
  idempotent?: boolean;
}

/** Throws a `DefinitionFault`. With neither a signature nor parameters, it takes any arguments. */
export function definedTool(name: string, definition: Definition): Omit<Tool, 'origin'> {
  const { description = '', instructions, signature, parameters, model, confirm } = definition;
  const arrow = signature === undefined ? undefined : parseArrow(signature);
  if (parameters && arrow?.inputs.length) {
    throw new DefinitionFault(
      'both its signature and its schema give its inputs',
      "leave only the outputs in the signature, as in '-> message'",
    );
  }
  return {
    name,
    description,
    parameters: parameters ? propertiesOf(parameters) : (arrow?.inputs ?? []),
    takesMore: parameters ? isOpen(parameters) : !arrow,
    ...confirmation(name, confirm),
    ...(definition.idempotent && { idempotent: true }),
    ...(instructions !== undefined && { instructions }),
    ...(model !== undefined && { model: { name: model } }),
    ...(arrow && arrow.outputs.length > 0 && { outputs: arrow.outputs }),
  };
}
