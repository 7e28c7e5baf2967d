import { isJsonObject, parseJson, type JsonObject, type JsonSchema } from '../../json/json.ts';
import { coerce, validationError } from '../../json/validate.ts';
import type { Agent } from '../../program/bot.ts';
import { TurnError } from '../errors.ts';
import type { TurnEvent } from '../events.ts';
import type { Model, ModelMessage, ModelReply, ModelRequest } from '../ports.ts';
import { BOUNDS, type CallContext } from '../turn.ts';
import { withReact } from './react/model.ts';

/** A model, and the agent that it works for. */
export interface Caller {
  agent: string;
  model: Model;
}

/** Undefined when the agent is offline. */
export function callerFor(context: CallContext, agent: Agent): Caller | undefined {
  const usual = context.model === undefined ? context.bot.model : { name: context.model };
  const model = context.ports.model(agent.model ?? usual);
  const react = agent.type === 'llm' && agent.react;
  return model && { agent: agent.name, model: react ? withReact(model, react) : model };
}

/** The agent's model, if the runtime can put its own questions to it. */
export function readerFor(context: CallContext, agent: Agent): Caller | undefined {
  const caller = callerFor(context, agent);
  return caller?.model.understands ? caller : undefined;
}

/** The one place where a model is called. */
export async function callModel(
  context: CallContext,
  { agent, model }: Caller,
  request: ModelRequest,
  onText?: (delta: string) => void,
): Promise<ModelReply> {
  const { signal, warn, progress, ports, counts } = context;
  const { tokens } = counts;
  signal.throwIfAborted();
  if (counts.modelCalls >= BOUNDS.modelCalls * (1 + counts.items)) {
    throw new TurnError(
      `"${agent}" reached the limit of ${BOUNDS.modelCalls} model calls in one turn. Look for agents that call each other without waiting for the user.`,
    );
  }
  const sent = context.trace && (model.asSent?.(request) ?? request);
  if (sent) context.emit({ type: 'prompt', agent, request: sent });

  const began = ports.now();
  counts.modelCalls += 1;
  const reply = await model.complete(request, { signal, warn, progress, onText });
  tokens.input += reply.usage.input;
  tokens.output += reply.usage.output;
  tokens.cached += reply.usage.cached;
  const ms = ports.now() - began;
  const traced = sent && traceOf(sent, reply);
  context.emit({ type: 'usage', agent, model: reply.model, tokens: reply.usage, ms, ...traced });
  return reply;
}

/** The reply as the model gave it, before any call was read out of its text. */
function traceOf(
  request: ModelRequest,
  { text, calls, outcome, raw }: ModelReply,
): Pick<Extract<TurnEvent, { type: 'usage' }>, 'raw' | 'call'> {
  if (raw === undefined) return { call: { request, reply: { text, calls: [...calls], outcome } } };
  return { raw, call: { request, reply: { text: raw, calls: [], outcome } } };
}

export interface Inquiry {
  name: string;
  system: string;
  messages: ModelMessage[];
  schema: JsonSchema;
  /** Hears the first attempt's JSON as it is written. */
  onText?: (delta: string) => void;
}

/** Asks for an object that fits a schema, and has a wrong one repaired. Undefined if none comes. */
export async function inquire(
  context: CallContext,
  caller: Caller,
  inquiry: Inquiry,
): Promise<JsonObject | undefined> {
  return (await seekAnswer(context, caller, { ...inquiry, tools: [] })).answer;
}

/** The same, from a model that may first want tools: then its `reply` holds the calls. */
export async function seekAnswer(
  context: CallContext,
  caller: Caller,
  { name, system, messages, schema, tools, onText }: Inquiry & Pick<ModelRequest, 'tools'>,
): Promise<{ answer?: JsonObject; reply?: ModelReply }> {
  let attempts = messages;
  for (let repairs = 0; repairs <= BOUNDS.repairs; repairs += 1) {
    const request = { system, messages: attempts, tools, answer: { name, schema } };
    const reply = await callModel(context, caller, request, repairs === 0 ? onText : undefined);
    const { text, outcome } = reply;
    if (tools.length > 0 && reply.calls.length > 0) return { reply };
    // Some models wrap their JSON in a code fence or a sentence.
    const json = parseJson(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
    const answer = coerce(json ?? null, schema);
    const error = isJsonObject(answer) ? validationError(answer, schema) : 'it is not JSON';
    if (isJsonObject(answer) && error === undefined) return { answer };
    if (outcome !== 'done') break;
    attempts = [
      ...attempts,
      { role: 'assistant', text: text || '(nothing)' },
      { role: 'user', text: `That answer is wrong: ${error ?? ''}. Give the JSON again.` },
    ];
  }
  context.warn(
    `The model of "${caller.agent}" gave no valid answer, so the turn went on without one.`,
  );
  return {};
}

/** An object with exactly these properties, as strict structured output wants it. */
export function objectOf(properties: Record<string, JsonSchema>): JsonSchema {
  const required = Object.keys(properties);
  return { type: 'object', properties, required, additionalProperties: false };
}
