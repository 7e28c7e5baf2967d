import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import task from './task.json' with { type: 'json' };

interface Request {
  stream?: boolean;
  messages: { role: string; content?: unknown }[];
  tools?: { function: { name: string } }[];
  response_format?: { json_schema: { schema: { properties: object } } };
}

export interface InstantModel {
  url: string;
  /** How many calls it has answered. */
  calls(): number;
  close(): void;
}

const parseRequest: (body: string) => Request = JSON.parse;

/** OpenAI's chat completions on loopback. It routes, calls the tool and answers, with no pause. */
export async function startModel(): Promise<InstantModel> {
  let calls = 0;
  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    void text(incoming).then((body) => {
      const request = parseRequest(body);
      if (!request.stream) return response.writeHead(400).end('Every call must stream.');
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      for (const chunk of chunksOf(deltasFor(request), `chat-${++calls}`)) {
        response.write(`data: ${JSON.stringify(chunk)}\n\n`);
      }
      return response.end('data: [DONE]\n\n');
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = server.address();
  if (typeof address !== 'object' || !address) throw new Error('No port is free.');
  return {
    url: `http://127.0.0.1:${address.port}/v1`,
    calls: () => calls,
    close: () => server.close().closeAllConnections(),
  };
}

/** It routes in whichever way it is asked to: by a schema, or by a handoff. */
function deltasFor({ messages, tools = [], response_format }: Request): object[] {
  if (response_format) {
    const isTroupe = 'intent' in response_format.json_schema.schema.properties;
    const route = { intent: 'route', agents: [task.route], reply: '' };
    return [{ content: JSON.stringify(isTroupe ? route : { specialist: task.route }) }];
  }
  const offered = tools.map((tool) => tool.function.name);
  if (!offered.includes(task.call.name)) return [callOf(`transfer_to_${task.route}`, {})];
  const result = JSON.stringify(messages.findLast(({ role }) => role === 'tool')?.content ?? '');
  const hasResult = result.includes(task.call.args.id) && result.includes('shipped');
  if (!hasResult) return [callOf(task.call.name, task.call.args)];
  return task.answer.split(/(?= )/).map((content) => ({ content }));
}

function callOf(name: string, args: object): object {
  const called = { name, arguments: JSON.stringify(args) };
  return { tool_calls: [{ index: 0, id: `call_${name}`, type: 'function', function: called }] };
}

function chunksOf(deltas: object[], id: string): object[] {
  const chunk = { id, object: 'chat.completion.chunk', created: 0, model: task.model };
  const choice = (delta: object, finish_reason: string | null = null): object => ({
    ...chunk,
    choices: [{ index: 0, delta, finish_reason }],
  });
  return [
    choice({ role: 'assistant', content: '' }),
    ...deltas.map((delta) => choice(delta)),
    choice({}, deltas.some((delta) => 'tool_calls' in delta) ? 'tool_calls' : 'stop'),
    { ...chunk, choices: [], usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 } },
  ];
}
