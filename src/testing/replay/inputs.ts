import { secretAskedFor, type State } from '../../engine/state.ts';
import type { Input } from '../../engine/turn.ts';
import { leavesOf } from '../../json/json.ts';
import type { AnsweredTurn } from '../../store/store.ts';
import { argAt, distinct } from '../samples/reads.ts';
import { sampleOf, wordsFor } from '../samples/sample.ts';
import type { Stage } from './stage.ts';

const MAX_GUESSES = 12;

interface Moment {
  /** The replay's own. */
  state: State;
  turn: AnsweredTurn;
  /** The id of the question that was open then. */
  question: string | undefined;
}

/** What a turn's input may have been. There are several for a sensitive answer, which a condition may test. */
export function inputsFor(
  { bot, reads }: Stage,
  turns: AnsweredTurn[],
  {
    state,
    turn: {
      turn,
      message: { input },
    },
    question,
  }: Moment,
): { inputs: Input[]; isTested?: boolean } {
  if (input.kind !== 'message') return { inputs: [input] };
  const isForOpen = input.question !== undefined && input.question === question;
  const message = { ...input, ...(isForOpen && { question: state.question }) };
  const variable = secretAskedFor(state);
  if (variable === undefined || !/^\[[^\]]+\]$/.test(input.text)) return { inputs: [message] };

  const { schema } = bot.variables.get(variable) ?? {};
  const named = reads
    .filter(({ source }) => source === argAt(variable).source)
    .flatMap(({ values }) => values);
  const results = turns
    .filter((each) => each.turn < turn)
    .flatMap(({ events }) => events.filter((event) => event.type === 'tool_result'))
    .flatMap(({ value }) => leavesOf(value));
  const values = [...named, sampleOf(schema), ...results.reverse()].filter(
    (value) => value !== null,
  );
  const texts = distinct(values.map((value) => wordsFor(value, schema))).slice(0, MAX_GUESSES);
  // The placeholder itself stands for an answer that was not valid.
  const inputs = [...texts, input.text].map((text) => ({ ...message, text }));
  return { inputs, isTested: named.length > 0 };
}

export function describe(input: Input): string {
  switch (input.kind) {
    case 'message':
      return `user: ${input.text}`;
    case 'reply':
      return `${input.author}: ${input.text}`;
    case 'event':
      return `the event ${input.name} ${JSON.stringify(input.args)}`;
    case 'take':
      return `${input.author} takes over`;
    case 'release':
      return 'the person gives it back';
    case 'session':
      return 'the host sets session values';
    case 'timer':
      return 'a timer';
    case 'start':
      return 'the start';
  }
}
