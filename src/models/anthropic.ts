import Anthropic from '@anthropic-ai/sdk';
import type { ModelMessage, ModelRequest } from '../engine/ports.ts';
import { isJsonObject, parseJson, type Json } from '../json/json.ts';
import { SCHEMA_CONCESSIONS, type Adapter, type Concession } from './adapter.ts';
import { systemWithSchema } from './answer.ts';
import { readEvents } from './anthropic-stream.ts';
import type { Endpoint } from './endpoint.ts';
import { DEFAULTS } from './providers.ts';
import { samplingOf } from './sampling.ts';
import { strictSchema } from './schema.ts';
import { clientOptions } from './transport.ts';

type Block = Anthropic.ContentBlockParam;

const CONCESSIONS: Concession[] = [
  { name: 'no-cache', when: /cache_control/ },
  // Thinking is bound to all that preceded it, and a prompt may change within a tool round.
  { name: 'no-thinking', when: /thinking/, once: true },
  { name: 'old-tools', when: /must define `?tools|toolConfig/i },
  { name: 'no-stop', when: /stop.?sequence/i },
  ...SCHEMA_CONCESSIONS,
];

const MEDIA_TYPES: Anthropic.Base64ImageSource['media_type'][] = [
  'image/png',
  'image/jpeg',
  'image/gif',
  'image/webp',
];

export function anthropicAdapter(endpoint: Endpoint): Adapter {
  const options = clientOptions(endpoint);
  const client = new Anthropic({ ...options, streamIdleTimeout: null, openTelemetry: false });
  const ignored = samplingOf(endpoint.choice);
  return {
    concessions: CONCESSIONS,
    async send(request, made, { signal, onText, warn }) {
      for (const [name] of ignored.splice(0)) {
        warn(`${endpoint.label}: this model takes no \`${name}\`, so it is left out.`);
      }
      const body = bodyOf(request, endpoint, made);
      return readEvents(await client.messages.create(body, { signal }), onText);
    },
  };
}

function bodyOf(
  request: ModelRequest,
  { model, choice, compatible }: Endpoint,
  made: ReadonlySet<string>,
): Anthropic.MessageCreateParamsStreaming {
  const { answer, tools } = request;
  const body: Anthropic.MessageCreateParamsStreaming = {
    model,
    max_tokens: choice.maxTokens ?? DEFAULTS.anthropicMaxTokens,
    messages: messagesOf(request.messages, !made.has('no-thinking')),
    stream: true,
  };
  const schema = answer && !made.has('no-schema') && strictSchema(answer.schema, 'anthropic');
  if (schema) body.output_config = { format: { type: 'json_schema', schema } };
  // llama.cpp accepts `output_config`, and ignores it.
  const system = schema && !compatible ? request.system : systemWithSchema(request);
  if (system.trim()) body.system = system;
  if (request.stop?.length && !made.has('no-stop')) body.stop_sequences = request.stop;
  if (!made.has('no-cache')) body.cache_control = { type: 'ephemeral' };

  const calls = request.messages.flatMap((it) => (it.role === 'assistant' && it.calls) || []);
  if (tools.length > 0) {
    body.tools = tools.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: { ...parameters, type: 'object' },
    }));
  } else if (calls.length > 0 && made.has('old-tools')) {
    const names = [...new Set(calls.map((call) => call.name))];
    body.tools = names.map((name) => ({ name, input_schema: { type: 'object' } }));
    body.tool_choice = { type: 'none' };
  }
  return body;
}

function messagesOf(messages: ModelMessage[], withThinking: boolean): Anthropic.MessageParam[] {
  const roundStart = messages.findLastIndex((message) => message.role === 'user');
  const turns: { role: 'user' | 'assistant'; content: Block[] }[] = [];
  for (const [index, message] of messages.entries()) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const content = blocksOf(message, withThinking && index > roundStart);
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else turns.push({ role, content });
  }
  return turns;
}

function blocksOf(message: ModelMessage, withThinking: boolean): Block[] {
  // The API refuses a text block that is blank, and a message without blocks.
  const text: Block[] = message.text.trim() ? [{ type: 'text', text: message.text }] : [];
  switch (message.role) {
    case 'user': {
      const blocks = [...(message.images ?? []).map(imageOf), ...text];
      return blocks.length > 0 ? blocks : [{ type: 'text', text: '(empty)' }];
    }
    case 'tool': {
      const content = message.text.trim() ? message.text : '(empty)';
      return [
        { type: 'tool_result', tool_use_id: message.callId, content, is_error: message.failed },
      ];
    }
    case 'assistant': {
      const uses = (message.calls ?? []).map(({ id, name, arguments: written }): Block => {
        const input = parseJson(written);
        return { type: 'tool_use', id, name, input: isJsonObject(input) ? input : {} };
      });
      return [...(withThinking ? thinkingIn(message.opaque?.data) : []), ...text, ...uses];
    }
  }
}

function thinkingIn(opaque: Json | undefined): Block[] {
  const blocks = Array.isArray(opaque) ? opaque.filter(isJsonObject) : [];
  return blocks.flatMap(({ thinking, signature, data }): Block[] => {
    if (typeof data === 'string') return [{ type: 'redacted_thinking', data }];
    const whole = typeof thinking === 'string' && typeof signature === 'string';
    return whole ? [{ type: 'thinking', thinking, signature }] : [];
  });
}

function imageOf(url: string): Block {
  const media_type = MEDIA_TYPES.find((type) => url.startsWith(`data:${type};base64,`));
  if (!media_type) return { type: 'image', source: { type: 'url', url } };
  const data = url.slice(url.indexOf(',') + 1);
  return { type: 'image', source: { type: 'base64', media_type, data } };
}
