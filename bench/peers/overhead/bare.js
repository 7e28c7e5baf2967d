// The turn on the `openai` SDK as it comes, over `fetch`: nothing is checked, and nothing is kept.
import OpenAI from 'openai';
import { find, names, routerPrompt, task } from '../../overhead/task.js';

const objectOf = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const schema = objectOf({ specialist: { type: 'string', enum: names } });
const response_format = {
  type: 'json_schema',
  json_schema: { name: 'route', strict: true, schema },
};
const parameters = objectOf({ id: { type: 'string' } });

export function open({ url }) {
  const client = new OpenAI({ baseURL: url });

  async function complete(body, onText) {
    const stream = await client.chat.completions.create({
      model: task.model,
      stream: true,
      ...body,
    });
    const reply = { role: 'assistant', content: '', tool_calls: [] };
    for await (const { choices } of stream) {
      const { content, tool_calls = [] } = choices[0]?.delta ?? {};
      if (content) {
        reply.content += content;
        onText?.(content);
      }
      for (const { index, ...piece } of tool_calls) {
        if (piece.id) reply.tool_calls[index] = piece;
        else reply.tool_calls[index].function.arguments += piece.function.arguments;
      }
    }
    return reply;
  }

  return {
    async turn(question, onText) {
      const under = (prompt) => [
        { role: 'system', content: prompt },
        { role: 'user', content: question },
      ];
      const route = await complete({ messages: under(routerPrompt), response_format });
      const { specialist } = JSON.parse(route.content);
      const { prompt, tool } = task.specialists.find(({ name }) => name === specialist);
      const tools = [{ type: 'function', function: { ...tool, parameters } }];
      const messages = under(prompt);
      for (;;) {
        const reply = await complete({ messages, tools }, onText);
        if (reply.tool_calls.length === 0) return;
        messages.push(reply);
        for (const call of reply.tool_calls) {
          const content = JSON.stringify(find(JSON.parse(call.function.arguments)));
          messages.push({ role: 'tool', tool_call_id: call.id, content });
        }
      }
    },
  };
}
