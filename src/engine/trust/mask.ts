import { patternsFor } from '../../json/scrub.ts';
import { show } from '../../json/show.ts';
import { validationError } from '../../json/validate.ts';
import { findEvery, findPersonalData, type PersonalValue } from '../../language/personal-data.ts';
import { isFindable } from '../../language/reader.ts';
import {
  before,
  covers,
  inOrder,
  overlaps,
  spanOf,
  type TextRange,
} from '../../language/values/spans.ts';
import { spaced } from '../../language/words.ts';
import { indexOf, type Variable } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { sensitiveVariablesOf } from '../../program/hidden.ts';
import { labelOf } from '../../program/languages.ts';
import { placeholderOf, readArg } from '../args.ts';
import { redactedSecrets, secretsOf } from '../secrets.ts';
import { userWaitOf } from '../state.ts';
import type { Turn } from '../turn.ts';

/* Takes out of an ordinary message the values that no one asked for. */

interface Mask extends TextRange {
  placeholder: string;
}

/** A value of this length that fits a sensitive arg is no amount or date, so it needs no label. */
const UNMISTAKABLE = 12;
/** How far a value may stand after its label, as in "my PIN number is 1234". */
const WORDS_AFTER_LABEL = 3;

export interface MaskedMessage {
  text: string;
  /** The sensitive variables for which it gave another value than they hold. */
  changed: string[];
}

export function maskMessage(turn: Turn, text: string): MaskedMessage {
  const { bot, reader } = turn;
  const asked = askedValuesIn(turn, text);
  const isUnasked = (span: TextRange): boolean => !asked.some((each) => covers(each, span));
  const masks = redact(turn, findPersonalData(text, bot.redact, reader).filter(isUnasked));
  const changed: string[] = [];
  for (const variable of sensitiveVariablesOf(bot)) {
    const repeats = repeatsOf(turn, variable, text);
    const others = volunteered(turn, variable, text);
    const placeholder = placeholderOf(bot, variable.key);
    for (const span of [...repeats.filter(isUnasked), ...others])
      masks.push({ ...span, placeholder });
    const isNew = others.some((other) => !repeats.some((repeat) => overlaps(repeat, other)));
    if (isNew && readArg(turn.state, variable.key) !== null) changed.push(variable.key);
  }

  let [result, at] = ['', 0];
  for (const { start, end, placeholder } of inOrder(masks)) {
    if (start >= at) result += text.slice(at, start) + placeholder;
    at = Math.max(at, end);
  }
  return { text: result + text.slice(at), changed };
}

/** The values that the open `ask` takes by its arg's type. The author wants those as they are. */
function askedValuesIn({ bot, state, reader }: Turn, text: string): TextRange[] {
  const frame = state.stack.at(-1);
  const agent = userWaitOf(frame)?.for === 'value' ? bot.agents.get(frame?.agent ?? '') : undefined;
  const step = agent?.program[indexOf(agent, frame?.at ?? '')];
  const { schema, isSensitive } = (step && bot.variables.get(effectsOf(step).asks ?? '')) ?? {};
  if (!schema || isSensitive || !isFindable(schema)) return [];
  const found = reader.find(text, schema);
  // Any run of digits is a number, and a card's is no amount.
  const isNumber = schema.type === 'number' || schema.type === 'integer';
  return isNumber ? found.filter(({ start, end }) => end - start < UNMISTAKABLE) : found;
}

/**
 * Each value gets a placeholder of its own, for which a tool gets the value. It is one word, so that
 * no reader takes its number for an amount.
 */
function redact(turn: Turn, found: PersonalValue[]): Mask[] {
  if (found.length === 0) return [];
  const redacted = (turn.state.redacted ??= { count: 0, sealed: {} });
  const known = new Map(
    redactedSecrets(turn).map(({ value, placeholder }) => [value, placeholder]),
  );
  return inOrder(found).map(({ start, end, kind, value }) => {
    const placeholder = known.get(value) ?? `[${kind}${(redacted.count += 1)}]`;
    known.set(value, placeholder);
    redacted.sealed[placeholder] ??= turn.ports.vault.seal(value);
    return { start, end, placeholder };
  });
}

/** "I said 4321!" */
function repeatsOf(turn: Turn, { key }: Variable, text: string): TextRange[] {
  const patterns = secretsOf(turn, [key]).flatMap(({ value }) => patternsFor(value));
  return patterns.flatMap((pattern) =>
    typeof pattern === 'string' ? [] : [...text.matchAll(pattern)].map(spanOf),
  );
}

/** "My PIN is 4321", before the bot has asked. It is dropped, and asked for when it is needed. */
function volunteered(
  { bot, reader }: Turn,
  { args, schema = {} }: Variable,
  text: string,
): TextRange[] {
  const { termsOf, wordsOf, frames } = reader.language;
  const labels = args
    .flatMap(({ name }) => [name, labelOf(bot, name)])
    .map((name) => termsOf(spaced(name)));
  const hasLabel = (words: string): boolean => {
    const terms = termsOf(words);
    return labels.some((label) => label.length > 0 && label.every((term) => terms.includes(term)));
  };
  const isLabelled = (span: TextRange): boolean =>
    hasLabel(
      before(text, span)
        .trim()
        .split(/\s+/)
        .slice(-WORDS_AFTER_LABEL - 1)
        .join(' '),
    );
  if (isFindable(schema)) {
    return findEvery(text, schema, reader).filter((found) =>
      found.readings.some(
        ({ value }) =>
          validationError(value, schema) === undefined &&
          (show(value).length >= UNMISTAKABLE || isLabelled(found)),
      ),
    );
  }

  // Any word could be free text. One without a digit counts only as "my password is X" or "password: X".
  const isValue = (word: string, lead: string): boolean =>
    /\p{N}/u.test(word) ||
    /[:=]\s*$/.test(lead) ||
    (frames.ownerOf(wordsOf(lead)) !== undefined &&
      !wordsOf(word).every((each) => frames.isFiller(each) || frames.isQualifier(each)));
  const words = hasLabel(text) ? [...text.matchAll(/[^\s:=]+/g)] : [];
  return words
    .filter((word) => isLabelled(spanOf(word)) && isValue(word[0], before(text, spanOf(word))))
    .map(spanOf);
}
