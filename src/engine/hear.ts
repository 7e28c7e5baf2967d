import type { Json } from '../json/json.ts';
import { validationError } from '../json/validate.ts';
import type { Found } from '../language/values/spans.ts';
import { admit, isSame, readArg, writeArg } from './args.ts';
import { sayPhrase } from './speech.ts';
import type { Extracted } from './state.ts';
import type { Turn } from './turn.ts';
import { goBack, isSealed, wasAsked } from './undo-log.ts';

/** A value, or else the titles of what the words could mean: none, if they mean nothing valid. */
type Understood = { value: Json } | { value: null; doubt: string[] };

/** Takes in what a message told the task at hand. Returns whether the task went back for it. */
export function applyExtraction(turn: Turn, { args, claims, corrects }: Extracted): boolean {
  const { state } = turn;
  const agent = state.stack.at(-1)?.agent ?? turn.bot.start;
  if (state.message) state.message.claims = { ...claims };
  state.misses = 0;

  const understood = Object.entries(args).map(([variable, words]) => {
    const before = readArg(state, variable);
    const after = understandValue(turn, variable, words);
    return {
      variable,
      before,
      after,
      isLate: isSealed(turn, variable) && !isSame(before, after.value),
    };
  });
  if (understood.some(({ isLate }) => isLate)) sayPhrase(turn, agent, 'too_late');

  const timely = understood.filter(({ isLate }) => !isLate);
  for (const { variable, after } of timely) {
    writeArg(turn, variable, after.value, 'user');
    if ('doubt' in after) state.values[variable] = { ...after, from: 'user' };
  }
  // A branch that the author wrote for these words goes before the runtime's own repair.
  const isCorrection = corrects === true && !Object.values(claims).includes(true);
  const changed = timely.filter(
    ({ variable, before, after }) =>
      !isSame(before, after.value) && (isCorrection || wasAsked(turn, variable)),
  );
  const wentBack = goBack(
    turn,
    changed.map(({ variable }) => variable),
  );
  if (wentBack && changed.every(({ after }) => after.value !== null)) {
    sayPhrase(turn, agent, 'corrected');
  }
  return wentBack;
}

function understandValue(turn: Turn, variable: string, words: Json): Understood {
  const schema = turn.bot.variables.get(variable)?.schema;
  if (!schema || words === null) return { value: words };
  const valid = ({ readings }: Found): Found['readings'] =>
    readings.filter(({ value }) => validationError(value, schema) === undefined);

  const written = turn.reader.find(turn.state.message?.text ?? '', schema).map(valid);
  // A model's "10:30" is not in doubt when the user wrote "10:30 am".
  if (written.some(([only, ...others]) => only?.value === words && others.length === 0))
    return { value: words };

  const readings = typeof words === 'string' ? turn.reader.find(words, schema).flatMap(valid) : [];
  const { value, complaint } = admit(turn, variable, readings[0]?.value ?? words);
  if (complaint !== undefined) return { value: null, doubt: [] };

  // A model that turned "03/04" into a date has guessed.
  const sources = written.filter((each) => each.some((reading) => isSame(reading.value, value)));
  const guessedFrom = sources.every((each) => each.length > 1) ? sources[0] : undefined;
  const rivals = readings.length > 1 ? readings : guessedFrom;
  return rivals
    ? { value: null, doubt: [...new Set(rivals.map(({ title }) => title))] }
    : { value };
}
