import type { Message, PreTrainedTokenizer } from '@huggingface/transformers';
import type { ModelMessage, ModelRequest, Warn } from '../../engine/ports.ts';
import { parseJson, type Json } from '../../json/json.ts';
import { systemWithSchema } from '../answer.ts';

interface TemplateMessage extends Message {
  content: string;
  tool_calls?: Json[];
  tool_call_id?: string;
}

/** A request as one text, by the model's chat template. Null means the tokenizer's own. */
export function promptFor(
  request: ModelRequest,
  tokenizer: PreTrainedTokenizer,
  chat_template: string | null,
  warn: Warn,
): string {
  if (!chat_template && !tokenizer.chat_template) {
    throw new Error('it has no chat template. Choose a model that is tuned for instructions.');
  }
  const system = systemWithSchema(request);
  const messages = [
    ...(system ? [{ role: 'system', content: system }] : []),
    ...request.messages.map(messageOf),
  ].map((message) => ({ ...message, content: inert(message.content, tokenizer) }));
  const settings = { chat_template, add_generation_prompt: true, enable_thinking: false };
  const render = (tools: object[] | null): string =>
    tokenizer.apply_chat_template(messages, { ...settings, tools, tokenize: false });

  if (request.tools.length === 0) return render(null);
  const prompt = render(request.tools.map((tool) => ({ type: 'function', function: tool })));
  if (prompt === render(null)) warn('its chat template has no tools, so it is offered none.');
  return prompt;
}

function messageOf(message: ModelMessage): TemplateMessage {
  const { role, text: content } = message;
  switch (message.role) {
    case 'user':
      if (message.images?.length) throw new Error('it takes no images. Choose another model.');
      return { role, content };
    case 'tool':
      return { role, content, tool_call_id: message.callId };
    case 'assistant': {
      const tool_calls = (message.calls ?? []).map(({ id, name, arguments: written }) => ({
        id,
        type: 'function',
        function: { name, arguments: parseJson(written) ?? {} },
      }));
      return { role, content, ...(tool_calls.length > 0 && { tool_calls }) };
    }
  }
}

/** Breaks up the tokens that mark a turn, so that a user who types one can't open a turn. */
function inert(text: string, { all_special_tokens }: PreTrainedTokenizer): string {
  return all_special_tokens.reduce(
    (rest, token) => rest.replaceAll(token, () => `${token.slice(0, 1)} ${token.slice(1)}`),
    text,
  );
}
