import type { Model, ModelReply, ModelRequest } from '../../src/engine/ports.ts';
import { loadBot, loadedBotOf } from '../../src/runtime/bot.ts';
import type { LoadedBot } from '../../src/runtime/ports.ts';

export interface ScriptedBot extends LoadedBot {
  /** Each request's size as JSON, since the list was last emptied. */
  sent: number[];
  close(): Promise<void>;
}

const lookUp = {
  description: 'Finds an order.',
  signature: 'order: string -> status',
  run: () => ({ status: 'It left the warehouse this morning.' }),
};

/** Its model answers at once and in this process, so that no network hides what the runtime costs. */
export async function scriptedBot(yaml: string): Promise<ScriptedBot> {
  const bot = await loadBot({ yaml }, { env: {}, tools: { look_up: lookUp } });
  const sent: number[] = [];
  const model: Model = {
    understands: true,
    complete(request) {
      sent.push(JSON.stringify(request).length);
      const usage = { input: 0, output: 0, cached: 0 };
      return Promise.resolve({ ...replyTo(request), outcome: 'done', model: 'scripted', usage });
    },
  };
  const ports = { ...loadedBotOf(bot).ports, model: () => model };
  return { bot: loadedBotOf(bot).bot, ports, sent, close: () => bot.close() };
}

/** It routes to the agent that the user names. As an llm agent it uses its tool once a turn. */
function replyTo({ answer, messages }: ModelRequest): Pick<ModelReply, 'text' | 'calls'> {
  const last = messages.at(-1);
  if (answer) {
    const agents = last?.text.match(/desk_\d+/);
    const meaning = agents ? { intent: 'route', agents } : { intent: 'continue' };
    return { text: JSON.stringify({ ...meaning, args: [], reply: '' }), calls: [] };
  }
  return last?.role === 'tool'
    ? { text: 'Your order left the warehouse this morning, and should come on Friday.', calls: [] }
    : { text: '', calls: [{ id: 'call_1', name: 'look_up', arguments: '{"order":"A-1042"}' }] };
}
