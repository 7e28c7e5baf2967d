import {
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Span,
  type SpanOptions,
  type Tracer,
} from '@opentelemetry/api';
import { turnStatusOf, type TurnEvent } from '../../engine/events.ts';
import type { ModelMessage, ToolRequest, Usage } from '../../engine/ports.ts';
import type { Input } from '../../engine/turn.ts';
import { parseJson, type Json, type JsonObject } from '../../json/json.ts';
import type { TurnObserver } from '../../runtime/durable/worker.ts';
import type { Lease } from '../../store/store.ts';
import type { TurnRedactor } from './redactor.ts';
import { outcomeOf, type ToolResult } from './tool-outcome.ts';
import { parentOf } from './traceparent.ts';

const FINISH_REASONS = { done: 'stop', 'too-long': 'length', refused: 'content_filter' };

interface SpanRecorder {
  tracer: Tracer;
  redactor: TurnRedactor;
  hasContent: boolean;
}

/** One attempt at a turn, by OpenTelemetry's semantic conventions for generative AI. */
export function turnSpans(
  lease: Lease,
  { tracer, redactor, hasContent }: SpanRecorder,
): TurnObserver & { traceId: string } {
  const { conversation, message, turn, attempts } = lease;
  const parent = parentOf(message.traceparent);
  let context = parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
  const root = start('invoke_agent', conversation.bot, conversation.bot).setAttributes({
    'gen_ai.provider.name': 'troupe',
    'troupe.turn': turn,
    'troupe.attempt': attempts,
  });
  context = trace.setSpan(context, root);
  const toolSpans = new Map<string, Span>();
  const said: string[] = [];
  let { input } = message;
  let status = 'abandoned';

  function start(operation: string, subject: string, agent: string, options?: SpanOptions): Span {
    const attributes = {
      'gen_ai.operation.name': operation,
      'gen_ai.agent.name': agent,
      'gen_ai.conversation.id': conversation.id,
    };
    return tracer.startSpan(`${operation} ${subject}`, { ...options, attributes }, context);
  }

  function capture(span: Span, content: SpanContent): void {
    if (!hasContent || !span.isRecording()) return;
    for (const [name, value] of Object.entries(content)) {
      span.setAttribute(name, redactor.withoutKeys(JSON.stringify(value)));
    }
  }

  /** A model call's event comes when the call is over. */
  function recordModelCall({
    agent,
    model,
    tokens,
    ms,
    call,
  }: Extract<TurnEvent, { type: 'usage' }>): void {
    const [provider = model] = model.split('/');
    const name = model.slice(model.indexOf('/') + 1);
    const kind = provider === 'local' ? SpanKind.INTERNAL : SpanKind.CLIENT;
    const now = Date.now();
    const span = start('chat', name, agent, { kind, startTime: now - ms }).setAttributes({
      'gen_ai.provider.name': provider,
      'gen_ai.request.model': name,
      ...usageOf(tokens),
    });
    if (call) capture(span, contentOfCall(call));
    span.end(now);
  }

  function startTool({ agent, id, tool, args }: Extract<TurnEvent, { type: 'tool_call' }>): void {
    const span = start('execute_tool', tool, agent).setAttributes({
      'gen_ai.tool.name': tool,
      'gen_ai.tool.type': 'function',
      'gen_ai.tool.call.id': id,
    });
    capture(span, { 'gen_ai.tool.call.arguments': args });
    toolSpans.set(id, span);
  }

  function endTool(result: ToolResult): void {
    const span = toolSpans.get(result.id);
    if (!span) return;
    toolSpans.delete(result.id);
    if (result.error === undefined) {
      capture(span, { 'gen_ai.tool.call.result': result.value ?? result.printed });
    } else {
      const type = outcomeOf(result) === 'unknown' ? 'outcome_unknown' : 'tool_error';
      fail(span, type, hasContent ? redactor.withoutKeys(result.error) : undefined);
    }
    span.end();
  }

  return {
    traceId: root.spanContext().traceId,
    event(event) {
      if (event.type === 'usage') recordModelCall(event);
      else if (event.type === 'tool_call') startTool(event);
      else if (event.type === 'tool_result') endTool(event);
      else if (event.type === 'message' || event.type === 'confirmation') said.push(event.text);
      else if (event.type === 'error') {
        fail(root, `${event.fault}_error`, redactor.withoutPrivateData(event.text));
      } else if (event.type === 'warning') {
        root.addEvent('troupe.warning', { 'troupe.text': redactor.withoutPrivateData(event.text) });
      } else if (event.type === 'input' && input.kind === 'message') {
        // The lease has the message sealed, and this is how it is kept.
        input = { ...input, text: event.text };
      } else if (event.type === 'refusal') {
        const { agent, tool } = event;
        root.addEvent('troupe.refusal', {
          'gen_ai.agent.name': agent,
          ...(tool && { 'gen_ai.tool.name': tool }),
        });
      } else if (event.type === 'guardrail') {
        const { name, on, verdict } = event;
        root.addEvent('troupe.guardrail', {
          'troupe.guardrail': name,
          'troupe.on': on,
          'troupe.verdict': verdict,
        });
      } else if (event.type === 'end') {
        status = turnStatusOf(event);
        root.setAttributes(usageOf(event.tokens));
      }
    },
    close() {
      // An agent that is used as a tool may go on in the next turn.
      for (const span of toolSpans.values()) span.end();
      if (status === 'abandoned') fail(root, 'abandoned');
      capture(root, contentOfTurn(input, said, status));
      root.setAttribute('troupe.status', status).end();
    },
  };
}

function usageOf({ input, output, cached }: Usage): Attributes {
  return {
    'gen_ai.usage.input_tokens': input,
    'gen_ai.usage.output_tokens': output,
    'gen_ai.usage.cache_read.input_tokens': cached,
  };
}

function fail(span: Span, type: string, message?: string): void {
  span.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR, message });
}

/** The opt-in attributes of OpenTelemetry's conventions. Images are left out. */
type SpanContent = Record<string, Json>;

type TracedCall = NonNullable<Extract<TurnEvent, { type: 'usage' }>['call']>;

function contentOfTurn(input: Input, said: string[], status: string): SpanContent {
  const received = input.kind === 'message' ? [{ role: 'user', parts: partsOf(input.text) }] : [];
  const parts = said.flatMap((text) => partsOf(text));
  const reason = ['waiting', 'ended', 'escalated'].includes(status) ? 'stop' : 'error';
  return {
    'gen_ai.input.messages': received,
    'gen_ai.output.messages': [{ role: 'assistant', parts, finish_reason: reason }],
  };
}

function contentOfCall({ request, reply }: TracedCall): SpanContent {
  const parts = partsOf(reply.text, reply.calls);
  const reason = reply.calls.length > 0 ? 'tool_call' : FINISH_REASONS[reply.outcome];
  return {
    'gen_ai.system_instructions': partsOf(request.system),
    'gen_ai.input.messages': request.messages.map(messageOf),
    'gen_ai.output.messages': [{ role: 'assistant', parts, finish_reason: reason }],
  };
}

function messageOf(message: ModelMessage): JsonObject {
  const { role, text } = message;
  if (role === 'tool') {
    return { role, parts: [{ type: 'tool_call_response', id: message.callId, response: text }] };
  }
  return { role, parts: partsOf(text, role === 'assistant' ? message.calls : []) };
}

function partsOf(text: string, calls: ToolRequest[] = []): JsonObject[] {
  const parts: JsonObject[] = text === '' ? [] : [{ type: 'text', content: text }];
  for (const { id, name, arguments: args } of calls) {
    parts.push({ type: 'tool_call', id, name, arguments: parseJson(args) ?? args });
  }
  return parts;
}
