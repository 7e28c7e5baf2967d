import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { loadBot, type Bot, type Conversation, type Turn } from '../../src/index.ts';
import { micaOracle, troupeOracle, type Oracle } from './oracle.ts';
import type { Scratch } from './scratch.ts';
import type { Outcome, Script, Speaker } from './script.ts';

export interface Runtime {
  name: string;
  oracle: Oracle;
  open(scratch: Scratch, script: Script): Promise<Speaker>;
  close(): Promise<unknown>;
}

const outcome = z.object({
  reply: z.string(),
  tools: z.array(
    z.object({
      name: z.string(),
      args: z.record(z.string(), z.json()),
      printed: z.string(),
      failed: z.boolean(),
    }),
  ),
  waitMs: z.number(),
});

export function startMica(copy: string, python: string, cwd: string): Runtime {
  const child = spawn(python, ['-B', join(import.meta.dirname, 'driver.py')], {
    cwd,
    stdio: ['pipe', 'pipe', 'inherit'],
    // Nothing is inherited, so no real key, proxy or tracing is in reach.
    env: {
      PYTHONPATH: copy,
      PYTHONWARNINGS: 'ignore',
      OPENAI_API_KEY: 'unused',
      LANGSMITH_TRACING: 'false',
      LANGCHAIN_TRACING_V2: 'false',
      USER_AGENT: 'benchmark',
    },
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function ask(order: object): Promise<unknown> {
    child.stdin.write(`${JSON.stringify(order)}\n`);
    const line = await lines.next();
    if (line.done) throw new Error('MICA has stopped. Its error is above.');
    return JSON.parse(line.value);
  }
  return {
    name: 'MICA',
    oracle: micaOracle,
    async open({ root, entry }, { tools }) {
      await ask({ root, entry, tools });
      let sender = 0;
      return async (text) => {
        if (text === undefined) sender += 1;
        return outcome.parse(await ask({ sender: String(sender), text: text ?? '/init' }));
      };
    },
    close: () => new Promise<void>((resolve) => child.stdin.end(resolve)),
  };
}

export function startTroupe(home: string): Runtime {
  const bots: Bot[] = [];
  return {
    name: 'Troupe',
    oracle: troupeOracle,
    async open({ entry }) {
      const bot = await loadBot(entry, { env: { PATH: process.env.PATH, TROUPE_HOME: home } });
      bots.push(bot);
      let conversation: Conversation;
      return (text) => {
        if (text !== undefined) return watch(() => conversation.send(text));
        conversation = bot.conversation();
        return watch(() => conversation.start());
      };
    },
    close: () => Promise.all(bots.map((bot) => bot.close())),
  };
}

async function watch(start: () => Turn): Promise<Outcome> {
  const began = performance.now();
  const turn = start();
  const tools: Outcome['tools'] = [];
  let firstWord: number | undefined;
  for await (const event of turn) {
    if (event.type === 'delta' || event.type === 'message') firstWord ??= performance.now();
    if (event.type === 'warning' || event.type === 'error') throw new Error(event.text);
    if (event.type === 'tool_call') {
      tools.push({ name: event.tool, args: event.args, printed: '', failed: false });
    }
    const call = tools.at(-1);
    if (event.type === 'tool_result' && call) {
      call.printed = event.printed.trim();
      call.failed = event.error !== undefined;
    }
  }
  return { reply: (await turn).text, tools, waitMs: (firstWord ?? performance.now()) - began };
}
