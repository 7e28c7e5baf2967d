import { expect, test, vi } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { talkTo, talkToBot } from '../support/talk.ts';

const yaml = (more = '', use = 'search') =>
  `main:\n  type: llm agent\n  description: Answers.\n  prompt: Be brief.\n  uses: [${use}]\n  tool_calling: react\n  ${more}\n`;

async function desk(more?: string, use?: string) {
  const run = vi.fn<(args: unknown) => unknown>((): unknown => 'Found.');
  const parameters = {
    type: 'object',
    properties: { title: { type: 'string' } },
    required: ['title'],
  };
  const chat = await talkTo(yaml(more, use), {
    api: 'anthropic',
    tools: { search: { parameters, run } },
  });
  return { chat, searched: () => run.mock.calls.map(([args]) => args) };
}
const step = (title: string) => `Thought: Look.\nTool: search\nTool Input: {"title": "${title}"}`;

test('searches in turn lead to an answer, and only that streams', async () => {
  const chat = await talkToBot('bots/examples/react', { api: 'anthropic', trace: true });
  const answer = 'The Limmat runs through Zurich, where James Joyce died in 1941.';
  const last = `Thought: I know.\nFinal Answer: ${answer}\nThought: That went well, and I am glad of it.`;
  chat.model.script(step('Joyce'), step('Dubliners'), step('Zurich'), last);
  const { messages, events } = await chat.send('Which river?');

  expect(messages).toEqual([answer]);
  const deltas = events.flatMap((event) => (event.type === 'delta' ? event.text : []));
  expect(deltas.join('')).toBe(answer);
  expect(deltas.length).toBeGreaterThan(1);
  const { tools, body, system, messages: seen } = chat.model.requests.at(-1)!;
  expect(tools).toEqual([]);
  expect(body.stop_sequences).toEqual(['\nObservation:']);
  expect(system).toContain('Jane Austen');
  expect(seen.slice(-5).map(({ text }) => text)).toEqual([
    'Observation: It ran, and gave nothing.',
    step('Dubliners'),
    expect.stringMatching(/^Observation: .*Zurich/),
    step('Zurich'),
    expect.stringMatching(/^Observation: .*Limmat/),
  ]);
  expect(events.findLast((event) => event.type === 'prompt')!.request.system).toBe(system);
  expect(events.findLast((event) => event.type === 'usage')!.raw).toBe(last);
});

test.each([
  '**Thought:** Hm.\n**Action:** `Search`\n**Action Input:** "tea"',
  'Action 1: search[tea]',
  'tool: search(title="tea")',
  "I will look. Tool: search, Tool Input: {'title': 'tea',} and then see",
  'Tool: search\nTool Input:\n```json\n{"title": "tea"}\n```',
  'Tool: search\nTool Input: tea\nObservation: made up\nFinal Answer: made up',
  'Tool: search\r\nTool Input: title: tea\r\nFinal Answer: made up',
])('%j is a search for tea', async (text) => {
  const { chat, searched } = await desk();
  chat.model.script(text, 'Tool: none\nFinal Answer: Yes.');
  expect(await chat.says('Tea?')).toEqual(['Yes.']);
  expect(searched()).toEqual([{ title: 'tea' }]);
  expect(JSON.stringify(chat.model.requests.at(-1)!.messages)).not.toContain('made up');
});

test('a lone thought gets a reminder, and text without labels is the answer', async () => {
  const { chat } = await desk();
  chat.model.script('Thought: Hm.', 'Hello.');
  expect(await chat.says('Hi')).toEqual(['Hello.']);
  expect(chat.model.requests.at(-1)!.messages.at(-1)!.text).toContain('no complete step');
});

test('a tool waits for its confirmation, and finish ends the agent', async () => {
  const { chat, searched } = await desk('', '{ search: { confirm: true } }');
  chat.model.script(step('tea'), 'Tool: finish\nTool Input: Bye.');
  await chat.send('Tea?');
  expect(searched()).toEqual([]);
  expect(await chat.send('yes')).toMatchObject({ messages: ['Bye.'], status: 'ended' });
  expect(searched()).toEqual([{ title: 'tea' }]);
});

test('the wording can be replaced, and a model may refuse stop words', async () => {
  const { chat, searched } = await desk(
    'react: { template: "Use ${tool_names}.", stop: [END], labels: { observation: Seen }, patterns: { tool: "^USE " } }',
  );
  const refusal = { status: 400, message: 'stop_sequences: Extra inputs are not permitted' };
  chat.model.script(refusal, 'USE search[tea]', 'Final Answer: Yes. END more');
  expect(await chat.says('Tea?')).toEqual(['Yes.']);
  expect(searched()).toEqual([{ title: 'tea' }]);
  const { system, messages, body } = chat.model.requests.at(-1)!;
  expect(system).toMatch(/^Be brief.\n\nUse search, finish.\n\nsearch:/);
  expect([messages.at(-1)!.text, body.stop_sequences]).toEqual(['Seen: Found.', undefined]);
});

test("at a run's bound, the user gets the best answer so far and is told so", async () => {
  const { chat } = await desk();
  chat.model.script(step('tea'), 'Final Answer: Perhaps.');
  expect((await chat.send('Tea?', { maxSteps: 1 })).messages).toEqual([
    'Perhaps.',
    'I ran out of steps, so that is my best answer so far.',
  ]);
  expect(() => chat.send('Tea?', { maxSteps: 0 })).toThrow('whole number');
});

test.each([
  ['react: { template: "${tool}" }', 'bad-template'],
  ['react: { patterns: { tool: "(" } }', 'wrong-value'],
])('%s is refused', async (more, code) => {
  await expect(loadBot(folderWith({ 'agents.yml': yaml(more, '') }))).rejects.toMatchObject({
    diagnostics: [{ code }],
  });
});

test("OpenAI's models that refuse stop words are asked once", async () => {
  const model = await startProvider();
  const bot = await loadBot('bots/examples/react', { env: model.env.openai });
  model.script('Final Answer: One.\nObservation: made up', 'Final Answer: Two.');
  const chat = bot.conversation();
  expect([(await chat.send('1')).text, (await chat.send('2')).text]).toEqual(['One.', 'Two.']);
  expect(model.requests.map(({ body }) => body.stop)).toEqual([
    ['\nObservation:'],
    undefined,
    undefined,
  ]);
  await bot.close();
});

test('the final answer of an agent that returns a value is its JSON', async () => {
  const run = vi.fn(() => 'Found 3.');
  const chat = await talkTo(
    `${yaml('returns: integer').replace('main', 'counter')}main:\n  steps:\n    - call: counter\n`,
    { api: 'anthropic', agent: 'counter', tools: { search: run } },
  );
  chat.model.script(
    step('tea'),
    'Thought: Not {"result": 2}.\nFinal Answer: ```json\n{"result": 3}\n```',
  );
  const { events } = await chat.send('How many?');
  expect(run).toHaveBeenCalledOnce();
  expect(events.find((event) => event.type === 'finish')!.result).toBe(3);
  expect(chat.model.requests.at(-1)).toMatchObject({
    tools: [],
    system: expect.stringContaining('"result"'),
  });
});
