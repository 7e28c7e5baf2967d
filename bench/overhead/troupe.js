import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import { loadBot, openStore, tool } from 'troupe';
import { stringify } from 'yaml';
import { z } from 'zod';
import { find, names, task } from './task.js';

const TOOL_FILES = {
  'tools.ts': ({ name, description }) =>
    `/** ${description} */\nexport function ${name}(id: string) {\n  return { id, status: 'shipped' };\n}\n`,
  'tools.py': ({ name, description }) =>
    `def ${name}(id: str):\n    """${description}"""\n    return {"id": id, "status": "shipped"}\n`,
};

/** With `toolFile` the tools run in the sandbox, and with `store` the turns are durable. */
export async function open({ url, scratch, toolFile, store }) {
  const folder = writeBot(scratch, toolFile);
  const input = z.object({ id: z.string() });
  const tools = task.specialists.map(({ tool: { name, description } }) => [
    name,
    tool({ description, input, run: find }),
  ]);
  const options = {
    model: `openai/${task.model}`,
    env: { ...process.env, OPENAI_BASE_URL: url, TROUPE_HOME: scratch },
    sandbox: 'required',
    tools: toolFile ? {} : Object.fromEntries(tools),
  };
  const bot = await loadBot(folder, options);
  return store ? inStore(bot, store) : inMemory(bot);
}

/** Each turn is a new conversation. Returns how long the tool call took. */
async function play(conversation, question, onText) {
  let called, returned;
  for await (const event of conversation.send(question)) {
    if (event.type === 'delta') onText(event.text);
    if (event.type === 'error') throw new Error(event.text);
    if (event.type === 'tool_call') called = performance.now();
    if (event.type === 'tool_result') returned = performance.now();
  }
  return returned - called;
}

function inMemory(bot) {
  return {
    turn: (question, onText) => play(bot.conversation(), question, onText),
    close: () => bot.close(),
  };
}

async function inStore(bot, location) {
  const store = await openStore(location, { bots: [bot] });
  return {
    async turn(question, onText) {
      const conversation = await store.conversation({ bot: bot.name, id: randomUUID() });
      await play(conversation, question, onText);
      conversation.close();
    },
    async close() {
      await store.close({ drain: 0 });
      await bot.close();
    },
  };
}

function writeBot(scratch, toolFile) {
  const folder = join(scratch, randomUUID());
  const specialists = task.specialists.map(({ name, description, prompt, tool }) => [
    name,
    { type: 'llm agent', description, prompt, uses: [tool.name] },
  ]);
  const agents = {
    ...Object.fromEntries(specialists),
    router: { type: 'ensemble agent', contains: names },
    main: { steps: [{ call: 'router' }] },
  };
  mkdirSync(folder);
  writeFileSync(join(folder, 'agents.yml'), stringify(agents));
  if (toolFile) {
    const functions = task.specialists.map(({ tool }) => TOOL_FILES[toolFile](tool));
    writeFileSync(join(folder, toolFile), functions.join('\n'));
  }
  return folder;
}
