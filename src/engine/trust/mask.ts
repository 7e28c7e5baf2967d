import { patternFor } from '../../json/scrub.ts';
import { show } from '../../json/show.ts';
import { validationError } from '../../json/validate.ts';
import { findPersonalData, type PersonalValue } from '../../language/personal-data.ts';
import { isFindable } from '../../language/reader.ts';
import { before, inOrder, overlaps, spanOf, type TextRange } from '../../language/values/spans.ts';
import { spaced } from '../../language/words.ts';
import { indexOf, type Variable } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { labelOf } from '../../program/languages.ts';
import { placeholderOf } from '../args.ts';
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

export function maskMessage(turn: Turn, text: string): string {
  const sensitive = [...turn.bot.variables.values()].filter(({ isSensitive }) => isSensitive);
  const asked = askedValuesIn(turn, text);
  const isUnasked = (span: TextRange): boolean => !asked.some((each) => overlaps(each, span));
  const masks = [
    ...redact(turn, findPersonalData(text, turn.bot.redact, turn.reader).filter(isUnasked)),
    ...sensitive.flatMap((variable) => {
      const placeholder = placeholderOf(turn.bot, variable.key);
      const spans = [
        ...repeatsOf(turn, variable, text).filter(isUnasked),
        ...volunteered(turn, variable, text),
      ];
      return spans.map((span): Mask => ({ ...span, placeholder }));
    }),
  ];
  let [result, at] = ['', 0];
  for (const { start, end, placeholder } of inOrder(masks)) {
    if (start >= at) result += text.slice(at, start) + placeholder;
    at = Math.max(at, end);
  }
  return result + text.slice(at);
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
  return secretsOf(turn, [key]).flatMap(({ value }) => {
    const pattern = patternFor(value);
    return pattern ? [...text.matchAll(pattern)].map(spanOf) : [];
  });
}

/** "My PIN is 4321", before the bot has asked. It is dropped, and asked for when it is needed. */
function volunteered(
  { bot, reader }: Turn,
  { args, schema = {} }: Variable,
  text: string,
): TextRange[] {
  const { termsOf } = reader.language;
  const labels = args
    .flatMap(({ name }) => [name, labelOf(bot, name)])
    .map((name) => termsOf(spaced(name)));
  const isLabelled = (span: TextRange): boolean => {
    const words = before(text, span)
      .trim()
      .split(/\s+/)
      .slice(-WORDS_AFTER_LABEL - 1);
    const terms = termsOf(words.join(' '));
    return labels.some((label) => label.length > 0 && label.every((term) => terms.includes(term)));
  };
  if (!isFindable(schema)) {
    const codes = [...text.matchAll(/[^\s:=]+/g)].filter(([word]) => /\p{N}/u.test(word));
    return codes.map(spanOf).filter(isLabelled);
  }
  return reader
    .find(text, schema)
    .filter((found) =>
      found.readings.some(
        ({ value }) =>
          validationError(value, schema) === undefined &&
          (show(value).length >= UNMISTAKABLE || isLabelled(found)),
      ),
    );
}
