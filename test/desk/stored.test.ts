import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadBot, openStore } from '../../src/index.ts';
import { emptyPlace, ENGINES } from '../store/stores.ts';
import { folderWith } from '../support/folder.ts';

const ANN = { bot: 'desk', id: 'ann' };
const YAML = `
config: { bot_name: desk }
events:
  tick: { args: [n], steps: [bot: "Tick \${n}."] }
main:
  steps:
    - label: top
    - user
    - if: _user_input == "remind"
      then: [{ schedule: tick, after: 1s, args: { n: late } }]
    - else if: _user_input == "person"
      then: [{ escalate: support, within: 1s }, { if: escalate.error, then: [bot: No one came.] }]
    - else: [bot: "Heard \${_user_input}."]
    - next: top
`;

/** One process of a program. */
async function start(location: string) {
  const bot = await loadBot(folderWith({ 'agents.yml': YAML }), { env: {} });
  const store = await openStore(location, { bots: [bot] });
  onTestFinished(async () => {
    await store.close({ drain: 0 });
    await bot.close();
  });
  const said = async () =>
    (await store.conversation(ANN)).messages.flatMap(({ role, text }) =>
      role === 'user' ? [] : text,
    );
  return { store, said };
}

describe.each(ENGINES)('in %s', (engine) => {
  test('an event is handled once, in order with the messages', async (context) => {
    const location = await emptyPlace(engine, context);
    const [here, there] = [await start(location), await start(location)];
    const [one, other] = [await here.store.conversation(ANN), await there.store.conversation(ANN)];
    await Promise.all([
      one.send('a'),
      one.notify('tick', { n: 1 }, { messageId: 'e1' }),
      one.send('b'),
    ]);
    expect((await other.notify('tick', { n: 1 }, { messageId: 'e1' })).text).toBe('Tick 1.');
    expect(await there.said()).toEqual(['Heard a.', 'Tick 1.', 'Heard b.']);
  });

  test('of two people in two processes, one gets the conversation', async (context) => {
    const location = await emptyPlace(engine, context);
    const processes = [await start(location), await start(location)];
    const handles = await Promise.all(processes.map(({ store }) => store.conversation(ANN)));
    const replies = await Promise.all(
      handles.map((each, at) => each.reply(`From ${at}.`, { author: `P${at}` })),
    );
    const [winner] = replies.map(({ person }) => person);
    expect(replies.map(({ person }) => person)).toEqual([winner, winner]);
    expect(await processes[0]!.said()).toEqual([`From ${winner!.slice(1)}.`]);
  });

  test('the next process ends the wait for a person, and gives the held reminder once', async (context) => {
    const location = await emptyPlace(engine, context);
    const first = await start(location);
    const conversation = await first.store.conversation(ANN);
    await Promise.all([conversation.send('remind'), conversation.send('person')]);
    await first.store.close({ drain: 0 });

    const { said } = await start(location);
    await vi.waitFor(
      async () =>
        expect(await said()).toEqual(expect.arrayContaining(['Tick late.', 'No one came.'])),
      { timeout: 20_000, interval: 100 },
    );
    expect((await said()).filter((text) => text === 'Tick late.')).toHaveLength(1);
  });
});
