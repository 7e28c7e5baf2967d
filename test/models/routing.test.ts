import { describe, expect, test } from 'vitest';
import { startProvider } from '../support/provider.ts';
import { talkTo } from '../support/talk.ts';
import { HUB_ENV, MINI_LM, needsModel } from './hub.ts';

const shop = (embedding: string) => `
  ${embedding && `embedding: ${embedding}`}
  main:
    type: ensemble agent
    contains: [tracking, returns]
    fallback: Sorry.
  tracking:
    type: flow agent
    description: Track a parcel
    examples: [Where is my parcel?]
    steps:
      - bot: It is on its way.
  returns:
    type: flow agent
    description: Return an item
    examples: [I want to return these shoes]
    steps:
      - bot: What is wrong?
      - user
      - if: the user claims "It arrived broken"
        then:
          - bot: We will replace it.
        else:
          - bot: We will look at it.
`;

describe('with a local embedding model', { timeout: 120_000 }, () => {
  const open = () => talkTo(shop(MINI_LM), { env: HUB_ENV });

  test('a message is routed by its sense', async (context) => {
    await needsModel(context);
    const text = 'locate my courier delivery';
    expect((await (await talkTo(shop(''))).send(text)).text).toBe('Sorry.');
    expect((await (await open()).send(text)).text).toContain('It is on its way.');
    expect((await (await open()).send('Who won the cup final?')).text).toBe('Sorry.');
  });

  test('so is each of its clauses', async (context) => {
    await needsModel(context);
    const { text } = await (await open()).send('track my package and then return my sneakers');
    expect(text).toMatch(/on its way[^]*What is wrong/);
  });

  test.for([
    ['it came damaged', 'We will replace it.'],
    ['it did not come damaged', 'We will look at it.'],
  ])('a claim is heard in "%s" as it is meant', async ([answer, reply], context) => {
    await needsModel(context);
    const talk = await open();
    await talk.send('I want to return these shoes');
    expect((await talk.send(answer!)).text).toContain(reply);
  });
});

test('a model that fails is warned of once, and words do the routing', async () => {
  const talk = await talkTo(shop('local//no/such/folder'));
  const first = await talk.send('Where is my parcel now?');
  expect(first.text).toContain('It is on its way.');
  expect(first.warnings.at(-1)).toContain('Routing goes on by words alone.');
  expect((await talk.send('I want to return shoes')).warnings).toEqual([]);
});

test('offline routing sends nothing to a remote embedding model', async () => {
  const { env, embeddingRequests } = await startProvider();
  const talk = await talkTo(shop('openai'), { env: env.openai, model: 'offline' });
  expect((await talk.send('Where is my parcel now?')).text).toContain('It is on its way.');
  expect(embeddingRequests).toEqual([]);
});
