import fc from 'fast-check';
import { test } from 'vitest';
import {
  blankOf,
  chatWith,
  dice,
  ensemblesOf,
  holds,
  hostileModel,
  layoutOf,
  listOf,
  member,
  movesOf,
  only,
  toolOf,
  type Model,
  type Pick,
} from './support.ts';

/* Each question has a topic in its words, and is followed by a call that records its answer. */

const KINDS = ['claim', 'click', 'ask', 'confirm'] as const;
interface Question {
  kind: (typeof KINDS)[number];
  topic: number;
  wording: number;
}

const OWNERS = ['gate', 'order', 'subflow', 'refund', 'shared'] as const;
type Questions = Record<(typeof OWNERS)[number], Question[]>;

const COLOURS = ['red', 'green'];
const kinds = (least: number, most: number) => listOf(fc.constantFrom(...KINDS), least, most);

const cases = fc.record({
  layout: layoutOf('order', 'refund', 'chat'),
  kinds: fc.tuple(kinds(0, 1), kinds(1, 3), kinds(0, 2), kinds(1, 2), kinds(0, 2)),
  moves: movesOf({ answer: 4, click: 2, edit: 3, stale: 2, digress: 3, mumble: 1, vague: 1 }, 30),
});

function stepsOf({ kind, topic, wording }: Question): unknown[] {
  const text = `Topic ${topic}${'?'.repeat(wording)}`;
  const record = (answer: string) => ({ call: 'record', args: { topic, answer } });
  const branch = (condition: string) => ({
    if: condition,
    then: [record('Yes')],
    else: [record('No')],
  });
  switch (kind) {
    case 'claim':
      return [{ bot: text }, 'user', branch('the user claims "Yes"')];
    case 'click':
      return [{ bot: text, buttons: ['Yes', 'No'] }, 'user', branch('the user clicks "Yes"')];
    case 'ask':
      return [{ ask: `colour${topic}`, text }, record(`colour${topic}`)];
    case 'confirm':
      return [{ ...record('Yes'), confirm: text }];
  }
}

function botOf(layout: Parameters<typeof ensemblesOf>[0], questions: Questions) {
  const { gate, order, subflow, refund, shared } = questions;
  const keysOf = (own: Question[], after: object[] = [], others: Question[] = []) => {
    const asks = [...own, ...others].filter(({ kind }) => kind === 'ask');
    const topics = [...new Set(asks.map(({ topic }) => topic))];
    return {
      args: topics.map((topic) => ({ [`colour${topic}`]: { enum: COLOURS } })),
      steps: [...own.flatMap(stepsOf), ...after, { bot: 'Thanks.' }],
    };
  };
  return {
    ...ensemblesOf(layout, (name) => (name === 'desk' ? keysOf(gate) : {})),
    ...member('flow', 'order', {
      ...keysOf(order, [{ call: 'more' }, { call: 'shared' }], subflow),
      more: keysOf(subflow).steps,
    }),
    ...member('flow', 'refund', keysOf(refund, [{ call: 'shared' }])),
    ...member('llm', 'chat', { prompt: 'Chat.', uses: [{ record: { confirm: 'Record it?' } }] }),
    shared: { type: 'flow agent', ...keysOf(shared) },
  };
}

const undecided: Model = ({ schema }) => {
  const agents = schema?.properties?.agents?.items?.enum;
  return { text: JSON.stringify({ ...blankOf(schema), intent: 'ambiguous', agents }) };
};

const EDITS = ['insert', 'delete', 'reorder', 'reword', 'duplicate'] as const;

function edit(list: Question[], how: (typeof EDITS)[number], topic: number, pick: Pick) {
  const place = () => pick([...list.keys(), list.length]);
  const at = pick([...list.keys()]);
  const question = list[at];
  if (how === 'insert' || !question) {
    list.splice(place(), 0, { kind: pick(KINDS), topic, wording: 1 });
    return;
  }
  if (how === 'reword') list[at] = { ...question, wording: question.wording + 1 };
  if (how === 'delete' || how === 'reorder') list.splice(at, 1);
  if (how === 'duplicate' || how === 'reorder') list.splice(place(), 0, question);
}

test('an answer or a click settles the question that it was given for, or nothing', async () => {
  const situations = [
    ...EDITS,
    'an answer settles its question after an edit',
    'an answer settles nothing after an edit',
    'an answer settles its question after a digression',
    'a stale click meets the same button',
    'a model hands a yes to a flow',
    'a yes or a no to "Which of these?"',
  ];
  await holds(cases, { runs: 20, situations }, async ({ layout, kinds, moves }, saw) => {
    let topics = 0;
    const questions = Object.fromEntries(
      OWNERS.map((owner, at) => [
        owner,
        kinds[at]!.map((kind) => ({ kind, topic: ++topics, wording: 1 })),
      ]),
    ) as Questions;
    const tools = { record: toolOf(['topic', 'answer'], () => 'recorded') };
    const chat = await chatWith(botOf(layout, questions), { tools });
    await chat.turn();

    const colours = new Set<string>();
    const earlier: { id: string; answer: string }[] = [];
    let left: number | undefined;

    for (const { kind, luck } of moves) {
      const pick = dice(luck);
      const { shown, question: id } = chat;
      const topic = Number(/Topic (\d+)/.exec(shown?.text ?? '')?.[1]);
      const answer = pick(shown?.buttons?.includes('red') ? COLOURS : ['Yes', 'Yes', 'Yes', 'No']);
      const stale = kind === 'stale' && pick(earlier.filter((each) => each.id !== id));
      if (id) earlier.push({ id, answer });

      if (stale) {
        const { events } = await chat.turn(stale.answer, { question: stale.id });
        const effects = only(events, 'tool_call', 'arg', 'route', 'finish', 'usage');
        chat.check(effects.length === 0, 'A stale click runs nothing');
        saw('a stale click meets the same button', shown?.buttons?.includes(stale.answer));
        continue;
      }
      if (kind === 'edit') {
        const lists = Object.values(questions);
        const waiting = lists.find((list) => list.some((each) => each.topic === topic));
        for (let count = pick([1, 1, 2]); count > 0; count--) {
          const how = pick(EDITS);
          edit(waiting ?? pick(lists), how, ++topics, pick);
          saw(how, waiting);
        }
        await chat.edit(botOf(layout, questions));
      }

      const isClarifying = shown?.text.startsWith('Which of these');
      const isIdle = !topic && shown?.agent !== 'chat' && !isClarifying;
      const isRequest = kind === 'digress' || (isIdle && kind === 'answer');
      const text = isRequest
        ? pick(['order', 'refund', 'chat'])
        : kind === 'mumble' || kind === 'vague'
          ? 'hm'
          : answer;
      const { events, end, said } = await chat.turn(text, {
        model: kind === 'vague' ? undecided : hostileModel(pick, ['mauve', 'plum']),
        question: kind === 'click' || (kind === 'edit' && pick([true, false])) ? id : undefined,
      });
      if (COLOURS.includes(text)) colours.add(`${topic} ${text}`);

      // An `ask` keeps its value, so a later step may record it. A yes or a no counts only now.
      const records = only(events, 'tool_call').filter(({ tool }) => tool === 'record');
      const verdicts = records.filter(({ args }) => !COLOURS.includes(String(args.answer)));
      for (const { args } of records.filter((record) => !verdicts.includes(record))) {
        chat.check(colours.has(`${args.topic} ${args.answer}`), 'A value goes to its own ask');
      }
      chat.check(verdicts.length <= 1, 'An answer settles one question');
      for (const { args } of verdicts) {
        const asked = shown?.type === 'confirmation' ? shown.args.topic : topic;
        // Other words that reach a waiting flow may be about its question. Only a model can tell.
        const isPassedOn = !asked || only(events, 'usage').some(({ agent }) => agent === 'chat');
        const isReadForIt = isPassedOn && text !== answer && end.modelCalls > 0;
        chat.check(
          args.topic === asked || isReadForIt,
          'An answer settles the question that was shown',
        );
      }
      const isDeclined = said.some((words) => words.includes('nothing was done'));
      chat.check(!isDeclined || shown?.type === 'confirmation', 'A no declines what was shown');

      saw('a yes or a no to "Which of these?"', isClarifying && text === answer);
      const isSettled = records.length > 0;
      if (kind === 'edit' && topic) {
        saw(`an answer settles ${isSettled ? 'its question' : 'nothing'} after an edit`);
      }
      saw('an answer settles its question after a digression', isSettled && topic === left);
      if (isRequest && topic && only(events, 'route').length > 0) left = topic;
      const isHandedOn = shown?.agent === 'chat' && only(events, 'route').length > 0;
      saw('a model hands a yes to a flow', isHandedOn && text === 'Yes' && !end.dropped);
    }
  });
});
