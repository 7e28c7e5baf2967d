// Calls LangChain's objects by their shape, in the sandbox or in the host program.
import type { Json, JsonObject } from '../../json/json.ts';
import { toJson } from '../to-json.ts';

/** The prefix of a LangChain model's name, and of the call to it in a tools file. */
export const MODEL_PREFIX = 'langchain/';

const MESSAGE_KEYS = [
  'content',
  'tool_calls',
  'invalid_tool_calls',
  'usage_metadata',
  'response_metadata',
];

/** As much of a LangChain Runnable as is used here. */
export interface Runnable {
  invoke(input: unknown, options?: { signal?: AbortSignal }): Promise<unknown>;
  stream?(input: unknown, options?: { signal?: AbortSignal }): Promise<AsyncIterable<unknown>>;
  bindTools?(tools: unknown[]): Runnable;
}

export function isRunnable(value: unknown): value is Runnable {
  return typeof property(value, 'invoke') === 'function';
}

/** Calls the exported Runnable that `name` refers to. Undefined if there is none. */
export function callExport(
  module: unknown,
  name: string,
  args: JsonObject,
): Promise<unknown> | undefined {
  const holders = [module, property(module, 'default')];
  const exported = (key: string): unknown[] => holders.map((holder) => property(holder, key));
  if (name.startsWith(MODEL_PREFIX)) {
    const model = exported(name.slice(MODEL_PREFIX.length)).find(isRunnable);
    if (!model) throw new Error('it is not a chat model or Runnable');
    return askRunnable(model, args);
  }
  if (exported(name).some((each) => typeof each === 'function')) return undefined;
  const tool = holders
    .flatMap((holder): unknown[] => Object.values(holder ?? {}))
    .filter(isRunnable)
    .find((each) => property(each, 'name') === name);
  return tool?.invoke(args);
}

/** The Runnable's output as JSON. With `onContent`, it is streamed. */
export async function askRunnable(
  runnable: Runnable,
  { messages, tools }: JsonObject,
  { signal, onContent }: { signal?: AbortSignal; onContent?: (content: Json) => void } = {},
): Promise<Json> {
  const hasTools = Array.isArray(tools) && tools.length > 0;
  const bound = (hasTools && runnable.bindTools?.(tools)) || runnable;
  if (!onContent || !bound.stream) return plain(await bound.invoke(messages, { signal }));

  let whole: unknown;
  for await (const chunk of await bound.stream(messages, { signal })) {
    onContent(toJson(property(chunk, 'content') ?? chunk));
    // Text and message chunks add up. A chunk of any other kind replaces the last.
    const concat = property(whole, 'concat');
    const addsUp = typeof concat === 'function' && !Array.isArray(whole);
    whole = addsUp ? Reflect.apply(concat, whole, [chunk]) : chunk;
  }
  return plain(whole);
}

/** A message's own JSON is LangChain's serialised form, so its fields are read one by one. */
function plain(output: unknown): Json {
  if (property(output, 'response_metadata') === undefined) return toJson(output);
  return Object.fromEntries(MESSAGE_KEYS.map((key) => [key, toJson(property(output, key))]));
}

function property(holder: unknown, name: string): unknown {
  const isHolder = typeof holder === 'string' || (typeof holder === 'object' && holder !== null);
  return isHolder ? Reflect.get(Object(holder), name) : undefined;
}
