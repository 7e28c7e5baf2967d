import type { Json, JsonObject } from '../json/json.ts';
import { modelNameError } from '../models/models.ts';
import type { Tool } from '../program/tool.ts';
import { ToolDefinitionError } from '../signatures/definition.ts';
import { hostTool } from '../signatures/host.ts';
import type { StandardSchema } from '../signatures/standard-schema.ts';
import { UsageError } from './errors.ts';
import type { HostTool } from './options.ts';

interface ToolDefinition<Input> extends Omit<HostTool, 'parameters' | 'input' | 'run'> {
  run(args: Input, call: Parameters<HostTool['run']>[1]): unknown;
}

interface Types {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  object: JsonObject;
}

type Trim<Text> = Text extends ` ${infer Rest}` | `${infer Rest} ` ? Trim<Rest> : Text;

type TypeOf<Text> = Text extends `${infer Item}[]`
  ? TypeOf<Item>[]
  : Text extends keyof Types
    ? Types[Text]
    : Json;

type Field<Name, Value> = Name extends `${infer Optional}?`
  ? Partial<Record<Optional, Value>>
  : Record<Name & string, Value>;

/** `{ name: Json, age?: number }` for `name, age?: number -> message`. */
type InputsOf<Text> = Text extends `${infer Inputs}->${string}`
  ? InputsOf<Inputs>
  : Text extends `${infer First},${infer Rest}`
    ? InputsOf<First> & InputsOf<Rest>
    : Text extends `${infer Name}:${infer Type}`
      ? Field<Trim<Name>, TypeOf<Trim<Type>>>
      : Field<Trim<Text>, Json>;

/** Defines a tool, for `loadBot` or as an export of a bot's file. `run` is typed by its inputs. */
export function tool<Input>(
  definition: ToolDefinition<Input> & { input: StandardSchema<Input> },
): HostTool;
export function tool<Signature extends string>(
  definition: ToolDefinition<InputsOf<Signature>> & { signature: Signature },
): HostTool;
export function tool(definition: ToolDefinition<JsonObject>): HostTool;
export function tool(definition: ToolDefinition<never>): HostTool {
  return definition;
}

/** Describes a host program's tool for the compiler. */
export function describeHostTool(name: string, given: HostTool): Tool {
  const fault = given.model === undefined ? undefined : modelNameError(given.model);
  if (fault) throw new UsageError(`The tool "${name}" has a wrong model. ${fault}`);
  try {
    return hostTool(name, given);
  } catch (error) {
    if (!(error instanceof ToolDefinitionError)) throw error;
    throw new UsageError(`The tool "${name}" can't be read: ${error.message}; ${error.remedy}.`);
  }
}
