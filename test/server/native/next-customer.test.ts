import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { folderWith } from '../../support/folder.ts';
import { startProvider } from '../../support/provider.ts';
import { serve } from '../../support/serve.ts';
import { JWT_SECRET, jwtFor, VAULT_FILES } from '../vault-bot.ts';
import { clientOf, TOKEN } from './client.ts';

const B = '/v1/bots/vault/conversations';
const PATIENT = 20_000;
const ana = { 'troupe-jwt': jwtFor('ana') };

/** Its turn lasts until the model is told to answer. */
const SLOW = `
slow:
  type: llm agent
  examples: [slow]
  prompt: Think.
`;

async function visitVault(headers = {}) {
  const provider = await startProvider();
  let answer: (text: string) => void = () => {};
  const answered = new Promise<string>((resolve) => (answer = resolve));
  provider.respond(() => answered);
  const agents = VAULT_FILES['agents.yml'].replace('contains: [', 'contains: [slow, ') + SLOW;
  const root = folderWith({
    'vault/agents.yml': agents,
    'vault/tools.js': VAULT_FILES['tools.js'],
  });
  const { url } = await serve(join(root, 'vault'), {
    args: ['--public'],
    env: { ...provider.env.openai, TROUPE_TOKEN: TOKEN, TROUPE_JWT_SECRET: JWT_SECRET },
  });
  const { id, token } = (await clientOf(url).call('POST', B, {}, headers)).body;
  const [C, operator] = [`${B}/${id}`, clientOf(url, TOKEN)];
  const name = (session: object | null) => operator.call('PATCH', C, { session });
  const say = async (text: string) =>
    (await operator.call('POST', `${C}/messages`, { text })).body.messages.at(-1).text;
  const exported = async () => (await operator.call('GET', `${C}/export`)).body;
  const queued = (count: number) =>
    vi.waitFor(async () => {
      const { turns, waiting } = (await operator.call('GET', C)).body;
      expect(turns + waiting).toBe(count);
    }, PATIENT);
  return { visitor: clientOf(url, token), C, name, say, exported, queued, answer };
}

test.for([
  ['a JWT', ana, 404],
  ['a token alone', {}, 410],
] as const)(
  'a message with %s that waits behind a change of customer is dropped',
  async ([, headers, status]) => {
    const { visitor, C, name, say, exported, queued, answer } = await visitVault(headers);
    await name({ customer_id: 'ana' });
    await visitor.call('POST', `${C}/messages?wait=false`, { text: 'slow' }, headers);
    const patched = name({ customer_id: 'bob' });
    await queued(3);
    const late = visitor.call('POST', `${C}/messages`, { text: 'balance' }, headers);
    await queued(4);
    answer('Done.');
    await patched;

    expect((await late).status).toBe(status);
    expect(await say('who')).toBe('You are bob, basic.');
    expect(JSON.stringify(await exported())).not.toContain('balance');
  },
);

test.for([
  ['another value', [{ customer_id: 'bob' }]],
  ['another identity', [null, { channel_user: 'bob' }]],
] as const)('a JWT is shut out for good by %s', async ([, changes]) => {
  const { visitor, C, name, say } = await visitVault(ana);
  const { events, ended } = await visitor.stream('GET', `${C}/events`, undefined, ana);
  for (const change of changes) await name(change);
  expect(await say('who')).toBe('You are bob, basic.');
  await ended;
  expect(JSON.stringify(events)).not.toContain('bob');

  await say('leave');
  await name(null);
  const answers = await Promise.all([
    visitor.call('GET', C, undefined, ana),
    visitor.call('GET', `${C}/events`, undefined, ana),
    visitor.call('PUT', `${C}/session`, undefined, ana),
    visitor.call('POST', `${C}/messages`, { text: 'who' }, ana),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([404, 404, 404, 404]);
});

test('a JWT outlasts a sign-out, and a further identity of the same customer', async () => {
  const { visitor, C, name } = await visitVault(ana);
  const say = async (text: string) =>
    (await visitor.call('POST', `${C}/messages`, { text }, ana)).body.messages.at(-1).text;
  expect((await visitor.call('POST', `${C}/messages`, { text: 'leave' }, ana)).body.reset).toBe(
    true,
  );
  expect(await say('who')).toBe('You are ana, basic.');
  await name({ channel_user: '+slack' });
  expect((await visitor.call('PUT', `${C}/session`, undefined, ana)).body).toEqual({});
  expect(await say('who')).toBe('You are ana+slack, basic.');
});

test("signing in starts afresh if the guest's conversation has an identity that the JWT lacks", async () => {
  const { visitor, C, name, say } = await visitVault();
  await name({ channel_user: 'bob' });
  expect(await say('who')).toBe('You are bob, basic.');
  expect((await visitor.call('PUT', `${C}/session`, undefined, ana)).status).toBe(200);
  expect((await visitor.call('GET', C, undefined, ana)).body.messages).toEqual([]);
  expect(await say('who')).toBe('You are ana, basic.');
});
