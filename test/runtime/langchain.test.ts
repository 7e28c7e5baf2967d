import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessageChunk, type BaseMessage } from '@langchain/core/messages';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { ChatGenerationChunk } from '@langchain/core/outputs';
import { RunnableLambda } from '@langchain/core/runnables';
import { tool } from '@langchain/core/tools';
import { FakeListChatModel } from '@langchain/core/utils/testing';
import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { folderWith } from '../support/folder.ts';
import { calls, talkTo, talkToBot } from '../support/talk.ts';

for (const prefix of ['LANGSMITH', 'LANGCHAIN']) {
  vi.stubEnv(`${prefix}_TRACING`, undefined);
  vi.stubEnv(`${prefix}_TRACING_V2`, undefined);
  vi.stubEnv(`${prefix}_ENDPOINT`, 'http://127.0.0.1:9');
}

/** A real chat model, whose chunks are scripted. */
class Scripted extends BaseChatModel {
  seen: BaseMessage[][] = [];
  offered: unknown[] = [];
  replies: ConstructorParameters<typeof AIMessageChunk>[0][][] = [];
  _llmType() {
    return 'scripted';
  }
  override bindTools(tools: unknown[]) {
    this.offered = tools;
    return this;
  }
  _generate = () => Promise.reject(new Error('It only streams.'));
  override async *_streamResponseChunks(messages: BaseMessage[]) {
    this.seen.push(messages);
    for (const fields of this.replies.shift()!) {
      const message = new AIMessageChunk(fields);
      yield new ChatGenerationChunk({ message, text: message.text });
    }
  }
}

const agent = (keys = '') =>
  `model: langchain/mine\na: { type: llm agent, prompt: Help., ${keys} }`;
const double = (schema: Parameters<typeof tool>[1]['schema']) =>
  tool(({ n }: { n: number }) => n * 2, { name: 'double', description: 'Doubles.', schema });

test('a chat model streams, calls a LangChain tool and reports its usage', async () => {
  const mine = new Scripted({});
  const usage_metadata = { input_tokens: 7, output_tokens: 2, total_tokens: 9 };
  mine.replies = [
    [
      { content: '', tool_call_chunks: [{ index: 0, id: 'c1', name: 'double', args: '{"n":' }] },
      { content: '', tool_call_chunks: [{ index: 0, args: '21}' }] },
    ],
    ['It is ', { content: '42.', usage_metadata }],
  ];
  const tools = { double: double(z.object({ n: z.number() })) };
  const chat = await talkTo(agent('uses: [double]'), { models: { mine }, tools });
  expect([chat.bot.model, chat.bot.warnings]).toEqual(['langchain/mine', []]);

  const { text, events } = await chat.send('Twice 21?');
  expect(text).toBe('It is 42.');
  expect(events.flatMap((it) => (it.type === 'delta' ? it.text : []))).toEqual(['It is ', '42.']);
  expect(events.findLast(({ type }) => type === 'usage')).toMatchObject({
    tokens: { input: 7, output: 2 },
  });
  expect(mine.offered[0].function).toMatchObject({
    description: 'Doubles.',
    parameters: { properties: { n: { type: 'number' } } },
  });
  expect(mine.seen[1]!.map(({ type }) => type)).toEqual(['system', 'human', 'ai', 'tool']);
  expect(mine.seen[1]!.at(-1)).toMatchObject({ content: '42', tool_call_id: 'c1' });
});

test('a chain that gives plain text is a model, and answers in JSON when asked to', async () => {
  const responses = ['```json\n{"n": 4}\n```', 'Hello.'];
  const mine = new FakeListChatModel({ responses }).pipe(new StringOutputParser());
  const steps = "steps: [user, { call: double, infer: true }, { bot: '${double.result}' }, user]";
  const tools = { double: double(z.object({ n: z.number() })) };
  const chat = await talkTo(agent(steps), { models: { mine }, tools });
  await chat.start();
  const replies = [await chat.says('Twice four?'), await chat.says('Hi')];
  expect(replies.flat()).toEqual(['8', 'Hello.']);
});

test('an abort reaches the Runnable', async () => {
  const stop = new AbortController();
  let signal: AbortSignal | undefined;
  const mine = RunnableLambda.from((_, config) => {
    signal = config?.signal;
    stop.abort();
    return new Promise(() => {});
  });
  const chat = await talkTo(agent(), { models: { mine } });
  expect((await chat.send('Hi', { signal: stop.signal })).messages).toEqual([]);
  expect(signal?.aborted).toBe(true);
});

test.each([
  [{ mine: RunnableLambda.from(() => Promise.reject(new Error('no quota'))) }, 'no quota'],
  [undefined, 'no tools file exports "mine"'],
])('a failure is one line with its cause (%#)', async (models, cause) => {
  const chat = await talkTo(agent(), { models });
  const { events } = await chat.send('Hi');
  expect(events.find((event) => event.type === 'error')?.text).toContain(cause);
});

test.each([
  ['zod 4', z.object({ n: z.number().refine((n) => n !== 13) })],
  ['zod 3', z3.object({ n: z3.number().refine((n) => n !== 13) })],
  ['JSON Schema', { type: 'object', properties: { n: { type: 'number', maximum: 12 } } }],
])('a tool with %s is offered and validated', async (_, schema) => {
  const chat = await talkTo('a: { type: llm agent, prompt: Help., uses: [double] }', {
    api: 'openai',
    tools: { double: double(schema) },
  });
  chat.model.script(calls('double', { n: 13 }), calls('double', { n: 2 }), 'Four.');
  const results = (await chat.send('Go')).events.filter((event) => event.type === 'tool_result');
  expect(results).toMatchObject([{ error: expect.any(String) }, { value: 4 }]);
  expect(chat.model.requests[0]!.body.tools[0].function.parameters.properties.n.type).toBe(
    'number',
  );
});

test("a bot's own file gives a tool and a model", async () => {
  const chat = await talkToBot('bots/examples/langchain');
  await chat.start();
  expect(await chat.says('the moon')).toEqual([
    'A theme in 2 words.',
    'O the moon, how you shine!',
  ]);
}, 30_000);

test('a chat model of the bot runs in another process, and not at loading', async () => {
  const folder = folderWith({
    'agents.yml': agent(),
    'tools.ts': `import { FakeListChatModel } from '@langchain/core/utils/testing';
      process.env.LANGCHAIN_FILE_RAN = 'yes';
      export const mine = new FakeListChatModel({ responses: ['Hello.'] });`,
  });
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const chat = await talkToBot(folder);
  expect(await chat.says('Hi')).toEqual(['Hello.']);
  expect(process.env.LANGCHAIN_FILE_RAN).toBeUndefined();
}, 30_000);
