import { expect, test } from 'vitest';
import { startProvider } from '../../support/provider.ts';
import {
  NOT_TAKEN,
  NUTS,
  ORDER_THEN_OUTAGE,
  OUTAGE,
  WAITER,
  WENT_THROUGH,
} from '../../support/questions.ts';
import { messengerEvent, PARROT, serveInChannels, textsOf } from './serve.ts';

test('after the handshake, the signed messages of a batch run once each, in order', async () => {
  const { messenger, server, next } = await serveInChannels({ parrot: { 'agents.yml': PARROT } });
  const shake = (token: string) =>
    fetch(
      `${server.url}/v1/facebook/webhook/parrot?hub.mode=subscribe&hub.challenge=007&hub.verify_token=${token}`,
    );
  expect(await (await shake('1234')).text()).toBe('007');
  expect((await shake('4321')).status).toBe(403);
  expect((await messenger('parrot', [messengerEvent('forged')], 'other')).status).toBe(401);

  const [one, two] = [messengerEvent('één'), messengerEvent('**two**')];
  const batch = [
    two,
    one,
    messengerEvent('an echo', { is_echo: true }),
    { sender: { id: '7' }, read: { watermark: 1 } },
    { sender: { id: '7' }, message_edit: { mid: 'm1', text: 'an edit' } },
    null,
  ];
  expect((await messenger('parrot', batch)).status).toBe(200);
  await messenger('parrot', [...batch, messengerEvent('three')]);
  expect(textsOf(await next(3))).toEqual(['één', '**two**', 'three']);
});

test('Get Started opens the conversation, and a shortened quick reply clicks its whole title', async () => {
  const cafe = {
    'agents.yml': `
main:
  steps:
    - bot: Where?
      buttons: [Inside, On the terrace by the old harbour]
    - user
    - if: the user clicks "On the terrace by the old harbour"
      then:
        - bot: Bring a coat.`,
  };
  const { messenger, next } = await serveInChannels({ cafe });
  await messenger('cafe', [
    { sender: { id: '7' }, postback: { mid: 'p', title: 'Get Started', payload: 'GET_STARTED' } },
  ]);
  const [question] = await next();
  expect(question).toMatchObject({
    to: '7',
    text: 'Where?\n1. Inside\n2. On the terrace by the old harbour',
    buttons: [{ title: '1. Inside' }, { title: '2. On the terrace…' }],
  });

  const { title, value } = question!.buttons[1]!;
  await messenger('cafe', [messengerEvent(title, { quick_reply: { payload: value } })]);
  expect(textsOf(await next())).toEqual(['Bring a coat.']);
});

test('a dropped message brings the open buttons back, and an action that went through gets no apology', async () => {
  const model = await startProvider();
  model.script(OUTAGE, OUTAGE, ...ORDER_THEN_OUTAGE, 'Bye.');
  const { messenger, next } = await serveInChannels({ waiter: WAITER }, [], model.env.openai);
  const press = ({ title, value }: { title: string; value: string }) =>
    messenger('waiter', [messengerEvent(title, { quick_reply: { payload: value } })]);
  const notice = {
    text: NOT_TAKEN,
    buttons: [{ title: 'Cake' }, { title: 'Soup' }, { title: 'Send again' }],
  };
  await messenger('waiter', [messengerEvent('/init'), messengerEvent(NUTS)]);
  const [, first] = await next(2);
  expect(first).toMatchObject(notice);

  await press(first!.buttons[2]!);
  const [second] = await next();
  expect(second).toMatchObject(notice);
  await press(second!.buttons[1]!);
  await messenger('waiter', [messengerEvent('Thanks')]);
  expect(textsOf(await next(2))).toEqual([WENT_THROUGH, 'Bye.']);
  expect(model.requests.slice(0, 3).map(({ messages }) => messages.at(-1)!.text)).toEqual([
    NUTS,
    NUTS,
    'Soup',
  ]);
});
