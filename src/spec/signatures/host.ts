import type { JsonSchema } from '../json.ts';
import type { Tool } from '../tool.ts';
import { isOpen, propertiesOf } from './schema.ts';

export interface HostSignature {
  description?: string;
  /** The schema of an object that holds the arguments. Without it, any are taken. */
  parameters?: JsonSchema;
  confirm?: string;
}

/** The tool for a function that a host program passes in. */
export function hostTool(name: string, signature: HostSignature = {}): Tool {
  const { description = '', parameters = {}, confirm } = signature;
  return {
    name,
    description,
    parameters: propertiesOf(parameters),
    takesMore: isOpen(parameters),
    ...(confirm !== undefined && { confirm }),
    origin: { kind: 'host' },
  };
}
