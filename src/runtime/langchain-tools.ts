import { messageOfError } from '../diagnostics/thrown.ts';
import { isJsonObject, type JsonSchema } from '../json/json.ts';
import { jsonSchemaOf, type StandardSchema } from '../signatures/standard-schema.ts';
import { isRunnable } from '../tools/hosts/langchain.ts';
import { toJson } from '../tools/to-json.ts';
import { UsageError } from './errors.ts';
import type { BotOptions, HostFunction, HostTool, LangChainTool } from './options.ts';

/** The host's tools by name, with LangChain's among them made into its own kind. */
export function withLangChainTools(
  tools: NonNullable<BotOptions['tools']>,
): Promise<[string, HostFunction | HostTool][]> {
  return Promise.all(
    Object.entries(tools).map(async ([name, tool]): Promise<[string, HostFunction | HostTool]> => [
      name,
      isLangChainTool(tool) ? await fromLangChain(name, tool) : tool,
    ]),
  );
}

function isLangChainTool(tool: unknown): tool is LangChainTool {
  return isRunnable(tool) && 'schema' in tool;
}

/** The tool validates its arguments again, with the rules that JSON Schema can't state. */
async function fromLangChain(name: string, tool: LangChainTool): Promise<HostTool> {
  return {
    description: tool.description,
    parameters: await parametersOf(name, tool),
    run: (args, { signal }) => tool.invoke(args, { signal }),
  };
}

async function parametersOf(name: string, { schema }: LangChainTool): Promise<JsonSchema> {
  try {
    const json = toJson(isStandard(schema) ? await convert(schema) : schema);
    if (isJsonObject(json) && json.type === 'object') return json;
    throw new Error('it is not that of an object');
  } catch (error) {
    const cause = messageOfError(error);
    throw new UsageError(
      `The schema of the LangChain tool "${name}" can't be read: ${cause}. Give it a JSON Schema or a zod 4 object.`,
    );
  }
}

function isStandard(schema: unknown): schema is StandardSchema {
  return typeof schema === 'object' && schema !== null && '~standard' in schema;
}

/** zod 3 can't write its own JSON Schema, but whoever made the tool has LangChain, which can. */
async function convert(schema: StandardSchema): Promise<unknown> {
  if (schema['~standard'].jsonSchema) return jsonSchemaOf(schema);
  const { toJsonSchema } = await import('@langchain/core/utils/json_schema').catch(
    (cause: unknown) => {
      throw new Error(
        'A tool with a zod 3 schema needs LangChain. Run `npm install @langchain/core`.',
        { cause },
      );
    },
  );
  const converted: unknown = Reflect.apply(toJsonSchema, undefined, [schema]);
  return converted;
}
