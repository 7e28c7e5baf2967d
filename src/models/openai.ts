import OpenAI from 'openai';
import type { ModelMessage, ModelRequest } from '../engine/ports.ts';
import { isJsonObject, parseJson } from '../json/json.ts';
import { SCHEMA_CONCESSIONS, type Adapter, type Concession } from './adapter.ts';
import { systemWithSchema } from './answer.ts';
import type { Endpoint } from './endpoint.ts';
import { readChunks } from './openai-stream.ts';
import { SAMPLING, samplingOf } from './sampling.ts';
import { strictSchema } from './schema.ts';
import { clientOptions } from './transport.ts';

const CONCESSIONS: Concession[] = [
  { name: 'no-usage', when: /stream_options|include_usage/ },
  { name: 'other-max-tokens', when: /max_completion_tokens/ },
  // From gpt-5.6 on, this API takes tools only with reasoning turned off.
  { name: 'no-reasoning', when: /reasoning_effort to 'none'/ },
  { name: 'user-first', when: /roles must alternate|(start|begin) with a user/i },
  { name: 'no-stop', when: /\bstop(\b|_?sequences)/i },
  ...SCHEMA_CONCESSIONS,
  ...SAMPLING.map(([name]) => ({
    name,
    when: new RegExp(`unsupported (parameter|value): '${name}'`, 'i'),
    warning: `this model takes no \`${name}\`, so it is left out.`,
  })),
];

/** Chat completions: OpenAI's own, OpenRouter's, and those of every compatible server. */
export function openaiAdapter(endpoint: Endpoint): Adapter {
  const client = new OpenAI(clientOptions(endpoint));
  return {
    concessions: CONCESSIONS,
    async send(request, made, { signal, onText }) {
      const body = bodyOf(request, endpoint, made);
      return readChunks(await client.chat.completions.create(body, { signal }), onText);
    },
  };
}

function bodyOf(
  request: ModelRequest,
  { model, choice, compatible }: Endpoint,
  made: ReadonlySet<string>,
): OpenAI.ChatCompletionCreateParamsStreaming {
  const { answer, tools } = request;
  const schemaless = made.has('no-schema');
  // Local servers hold the output to the schema, but do not show it to the model.
  const system = compatible || schemaless ? systemWithSchema(request) : request.system;
  const messages = request.messages.map(messageOf);
  if (made.has('user-first') && messages[0]?.role === 'assistant') {
    messages.unshift({ role: 'user', content: '(The conversation begins.)' });
  }
  if (system) messages.unshift({ role: 'system', content: system });

  const body: OpenAI.ChatCompletionCreateParamsStreaming = { model, messages, stream: true };
  for (const [name, value] of samplingOf(choice)) if (!made.has(name)) body[name] = value;
  if (choice.maxTokens !== undefined) {
    const older = compatible !== made.has('other-max-tokens');
    body[older ? 'max_tokens' : 'max_completion_tokens'] = choice.maxTokens;
  }
  if (request.stop?.length && !made.has('no-stop')) body.stop = request.stop;
  if (!made.has('no-usage')) body.stream_options = { include_usage: true };
  if (made.has('no-reasoning')) body.reasoning_effort = 'none';
  if (tools.length > 0) body.tools = tools.map((tool) => ({ type: 'function', function: tool }));
  if (answer && !schemaless) {
    const strict = strictSchema(answer.schema, 'openai');
    const json_schema = { name: answer.name, schema: strict ?? answer.schema, strict: !!strict };
    body.response_format = { type: 'json_schema', json_schema };
  }
  return body;
}

function messageOf(message: ModelMessage): OpenAI.ChatCompletionMessageParam {
  const { text } = message;
  switch (message.role) {
    case 'user': {
      if (!message.images?.length) return { role: 'user', content: text };
      const content = message.images.map((url): OpenAI.ChatCompletionContentPart => ({
        type: 'image_url',
        image_url: { url },
      }));
      return { role: 'user', content: text ? [...content, { type: 'text', text }] : content };
    }
    case 'tool': {
      // This API has no flag for a failure, so the text must say it.
      const content = message.failed && !/^error/i.test(text) ? `Error: ${text}` : text;
      return { role: 'tool', tool_call_id: message.callId, content };
    }
    case 'assistant': {
      if (!message.calls?.length) return { role: 'assistant', content: text };
      const data = message.opaque?.data;
      const { extras, ...reasoning } = isJsonObject(data) ? data : {};
      const tool_calls = message.calls.map((call, index): OpenAI.ChatCompletionMessageToolCall => {
        // Servers that render a chat template parse old arguments, and refuse broken ones.
        const args = isJsonObject(parseJson(call.arguments)) ? call.arguments : '{}';
        const extra = Array.isArray(extras) ? extras[index] : undefined;
        return {
          id: call.id,
          type: 'function',
          function: { name: call.name, arguments: args },
          ...(extra ? { extra_content: extra } : {}),
        };
      });
      return { ...reasoning, role: 'assistant', content: text || null, tool_calls };
    }
  }
}
