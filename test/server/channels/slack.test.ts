import { expect, test } from 'vitest';
import { PHRASES } from '../../../src/language/en/phrases.ts';
import { startProvider } from '../../support/provider.ts';
import { NOT_TAKEN, NUTS, OUTAGE } from '../../support/questions.ts';
import { PARROT, serveInChannels, slackEvent, slackPress, textsOf } from './serve.ts';
import { startServices } from './stand-in.ts';

const parrot = { 'agents.yml': PARROT };

test('only what Slack has signed lately gets in, and a bot with no secret is closed', async () => {
  const closed = {
    ...parrot,
    'config.yml': 'slack: { signing_secret: "${env.UNSET}", bot_token: x }',
  };
  const { slack, server, next } = await serveInChannels({ parrot, closed });

  const handshake = await slack('parrot', { type: 'url_verification', challenge: '<b>007' });
  expect(handshake.headers.get('content-type')).toMatch(/^text\/plain/);
  expect(await handshake.text()).toBe('<b>007');

  expect((await slack('parrot', slackEvent('forged'), { secret: 'other' })).status).toBe(401);
  expect((await slack('parrot', slackEvent('replayed'), { age: 600 })).status).toBe(401);
  expect((await fetch(`${server.url}/v1/slack/webhook/parrot`, { method: 'POST' })).status).toBe(
    401,
  );
  expect((await slack('parrot', [])).status).toBe(400);
  expect((await slack('nobody', slackEvent('lost'))).status).toBe(404);
  const refusal = await slack('closed', slackEvent('unsigned'), { secret: '' });
  expect(refusal.status).toBe(403);
  expect(await refusal.text()).toContain('signing_secret: ${env.SLACK_SIGNING_SECRET}');

  await slack('parrot', slackEvent('R&amp;D &lt;!channel&gt; <http://a.example|a.example>'));
  expect(textsOf(await next())).toEqual(['R&amp;D &lt;!channel&gt; a.example']);
});

test('a mention is answered once, in its thread, and the rest of the channel is left alone', async () => {
  const { slack, next } = await serveInChannels({ parrot });
  const mention = { channel: 'C1', ts: '5.0' };
  const thread = { channel: 'C1', thread_ts: '5.0' };
  const events = [
    slackEvent('<@UBOT> hello', { ...mention, type: 'app_mention' }),
    slackEvent('<@UBOT> hello', mention),
    slackEvent('<@UBOT> hello', mention),
    slackEvent('small talk', { channel: 'C1' }),
    slackEvent('a bystander', { ...thread, user: 'U2' }),
    slackEvent('its own words', { ...thread, user: 'UBOT' }),
    slackEvent('another bot', { ...thread, bot_id: 'B2' }),
    slackEvent('an edit', { ...thread, subtype: 'message_changed' }),
    slackEvent('and again', thread),
  ];
  for (const event of events) expect((await slack('parrot', event)).status).toBe(200);

  expect(await next(2)).toMatchObject([
    { to: 'C1 5.0', text: 'hello' },
    { to: 'C1 5.0', text: 'and again' },
  ]);
});

test('a button confirms only its own question, and only for the user who was asked', async () => {
  const bank = {
    'agents.yml': `
main:
  steps:
    - user
    - { call: pay, args: { to: "*Ann*" }, confirm: Pay? }
    - bot: Paid one.
    - { call: pay, args: { to: Bob }, confirm: Pay? }
    - bot: Paid two.`,
    'tools.ts': 'export function pay(to: string) { return to; }',
  };
  const { slack, next } = await serveInChannels({ bank });
  await slack('bank', slackEvent('Hi'));
  const [first] = await next();
  expect(first).toMatchObject({
    text: 'to: *Ann*\nPay?',
    buttons: [{ title: 'Yes' }, { title: 'No' }],
  });
  const yes = first!.buttons[0]!.value;

  await slack('bank', slackPress(yes, 'U2'));
  expect(textsOf(await next())).toEqual([PHRASES.old_button]);

  // A double click: both presses come before the first is answered.
  await Promise.all([slack('bank', slackPress(yes)), slack('bank', slackPress(yes))]);
  const answers = await next(4);
  const repeated = [PHRASES.old_button, 'to: Bob\nPay?'];
  expect(textsOf(answers)).toEqual(['Paid one.', 'to: Bob\nPay?', ...repeated]);

  await slack('bank', slackPress(yes));
  expect(textsOf(await next(2))).toEqual(repeated);
  await slack('bank', slackPress(answers[1]!.buttons[0]!.value));
  expect(textsOf(await next())).toEqual(['Paid two.']);
});

test("MICA's incoming webhook gets the replies, if it is Slack's", async () => {
  const elsewhere = await startServices();
  const withHook = (url: string) => ({
    ...parrot,
    'config.yml': `slack: { signing_secret: "\${env.APP_SECRET}", incoming_webhook: "${url}" }`,
  });
  const { slack, next, server } = await serveInChannels({
    mica: withHook('${env.HOOK}'),
    astray: { ...withHook(`${elsewhere.url}/hook`), '.env': `TROUPE_SLACK_URL=${elsewhere.url}` },
  });

  await slack('mica', slackEvent('no mention', { channel: 'C1' }));
  expect(await next()).toMatchObject([{ to: 'hook', text: 'no mention' }]);
  await slack('astray', slackEvent('Hi'));
  await expect
    .poll(() => JSON.stringify(server.logs), { timeout: 30_000 })
    .toContain('reply not delivered');
  expect(elsewhere.times).toEqual([]);
});

test('a dropped message is sent again once, however often its button is pressed', async () => {
  const model = await startProvider();
  model.script(OUTAGE, 'Noted.', 'Bye.');
  const { slack, next } = await serveInChannels(
    { waiter: { 'agents.yml': 'main: { type: llm agent, prompt: Serve. }' } },
    [],
    model.env.openai,
  );
  await slack('waiter', slackEvent(NUTS));
  const [notice] = await next();
  expect(notice).toMatchObject({ text: NOT_TAKEN, buttons: [{ title: 'Send again' }] });
  const press = () => slack('waiter', slackPress(notice!.buttons[0]!.value));
  await Promise.all([press(), press()]);
  await slack('waiter', slackEvent('Thanks'));
  expect(textsOf(await next(2))).toEqual(['Noted.', 'Bye.']);
  expect(model.requests.map(({ messages }) => messages.at(-1)!.text)).toEqual([
    NUTS,
    NUTS,
    'Thanks',
  ]);
});
