import type { Span } from '../../diagnostics/diagnostic.ts';
import { spanOfAll } from '../../diagnostics/positions.ts';
import { isJsonObject, type JsonSchema } from '../../json/json.ts';
import { languageOf } from '../../language/packs.ts';
import { stockConfirmation } from '../../language/phrases.ts';
import { describeType } from '../../language/type-description.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { childrenOf, flatten, type Expression } from '../../program/expression.ts';
import type { Argument, Instruction, InstructionOf } from '../../program/instruction.ts';
import { codeOf, labelKey, textKey } from '../../program/languages.ts';
import { compileTemplate } from '../expressions/template.ts';
import type { Translator } from '../scope.ts';
import { withoutPlaceholders } from './placeholders.ts';

/** A text of the bot's that users see, or that their messages are compared with. */
export interface Sentence {
  text: string;
  span: Span;
  /** The agent that it belongs to, or what else it is. It is a heading in a locale file. */
  section: string;
}

/** What the author wrote, as far as a translation has to know it. */
export interface Sentences {
  /** By `textKey`, in the order of the bot's text. */
  all: Map<string, Sentence>;
  /** The runtime's sentences that the author has not reworded, by `textKey`. */
  stock: Map<string, Sentence>;
  /** What a file may have beside `all`: the stock phrases, and every name that a user might be shown. */
  optional: Set<string>;
  /** The texts that a variable can hold and that have a title: its enum, and its `ask`'s buttons or choices. */
  members: Map<string, string[]>;
  /** Texts that a user chooses among, and must be able to tell apart. */
  choices: string[][];
}

/** The translator for the bot's own language. It changes nothing, and notes each text that it is given. */
export class SentenceCollector implements Translator {
  readonly #found: Omit<Sentence, 'section'>[] = [];
  /** The text of each template, by its place. */
  readonly #sources = new Map<string, string>();

  template: Translator['template'] = (written, scope) => {
    const expression = compileTemplate(written, scope);
    this.#sources.set(
      placeOf(expression),
      this.text({ text: written.text, span: spanOfAll(written) }),
    );
    return expression;
  };

  text: Translator['text'] = ({ text, span }) => {
    this.#found.push({ text, span });
    return text;
  };

  examples: Translator['examples'] = (written) => written.map(this.text);

  clicks: Translator['clicks'] = (titles) => titles;

  /** `files` are in reading order. `phrasesAt` is where the author's phrases are. */
  list(bot: CompiledBot, files: string[], phrasesAt: Span): Sentences {
    const agents = [...bot.agents.values()];
    const steps = agents.flatMap(({ program }) => program);
    const buttonsOf = (step: Instruction): string[] => {
      const { buttons, choices } = effectsOf(step);
      const items = choices?.from.kind === 'list' ? choices.from.items : [];
      const titles = items.flatMap((item) => (item.kind === 'object' ? childrenOf(item) : item));
      return [...buttons, ...titles].flatMap((title) => this.#sources.get(placeOf(title)) ?? []);
    };

    const members = new Map([...bot.variables].map(([key, { schema }]) => [key, enumOf(schema)]));
    const enums = [...members.values()];
    const found = [...this.#found];
    for (const { name, variable, isSensitive, span } of agents.flatMap(({ args }) => args)) {
      // A secret that no one asked for is found by its name.
      if (isSensitive) found.push({ text: labelKey(name), span });
      for (const text of members.get(variable) ?? []) found.push({ text, span });
    }
    const typePieces: string[] = [];
    for (const step of steps) {
      found.push(...namesShownBy(step).map((name) => ({ text: labelKey(name), span: step.span })));
      if (step.op !== 'ask') continue;
      members.set(step.variable, [...(members.get(step.variable) ?? []), ...buttonsOf(step)]);
      const { pieces, descriptions } = typeWordsOf(bot, step);
      typePieces.push(...pieces);
      found.push(...descriptions.map((text) => ({ text, span: step.span })));
    }

    const byPlace = ({ span: a }: { span: Span }, { span: b }: { span: Span }): number =>
      files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line || a.column - b.column;
    const starts = agents.toSorted(byPlace);
    const sectionOf = (sentence: { span: Span }): string =>
      starts.findLast((agent) => byPlace(agent, sentence) <= 0)?.name ?? bot.start;
    const { phrases: stock, typeWords } = languageOf(bot.locale);
    const phrases = { ...stock, ...bot.phrases };
    const asPhrase = (text: string): Sentence => ({ text, span: phrasesAt, section: 'phrases' });
    const reworded = Object.values(bot.phrases);
    const names = [...bot.tools.values()].flatMap((tool) => [tool, ...tool.parameters]);
    return {
      all: byKey([
        ...found.sort(byPlace).map((each) => ({ ...each, section: sectionOf(each) })),
        ...confirmationsOf(bot, phrasesAt),
        ...reworded.map(asPhrase),
      ]),
      stock: byKey([...Object.values(phrases), ...typePieces].map(asPhrase)),
      optional: new Set([
        ...[...Object.values(phrases), ...Object.values(typeWords)].map(textKey),
        ...names.map(({ name }) => labelKey(name)),
      ]),
      members,
      choices: [
        ...steps.map(buttonsOf),
        ...enums,
        agents.map(({ title }) => title).filter(Boolean),
        [phrases.yes, phrases.no],
      ],
    };
  }
}

/** The sentences that a language's file must have. A pack brings the stock phrases. */
export function sentencesFor({ all, stock }: Sentences, tag: string): Map<string, Sentence> {
  return hasPack(tag) ? all : byKey([...all.values(), ...stock.values()]);
}

export function hasPack(tag: string): boolean {
  return languageOf(tag).code === codeOf(tag);
}

function placeOf({ span }: Expression): string {
  return JSON.stringify(span);
}

function enumOf(schema: JsonSchema = {}): string[] {
  if (isJsonObject(schema.items)) return enumOf(schema.items);
  return Array.isArray(schema.enum) ? schema.enum.filter((each) => typeof each === 'string') : [];
}

/** What an `ask` may say of its arg's type after an invalid answer: the pack's words, and the author's. */
function typeWordsOf(
  { locale, variables }: CompiledBot,
  { variable, choices, retry, until }: InstructionOf<'ask'>,
): Record<'pieces' | 'descriptions', string[]> {
  const { typeWords } = languageOf(locale);
  const pieces: string[] = [];
  const descriptions: string[] = [];
  const noted = (texts: string[], text: string): string => {
    texts.push(text);
    return text;
  };
  const schema = variables.get(variable)?.schema ?? {};
  const oneOf = { enum: [] };
  const schemas = choices ? [oneOf, { ...schema, items: oneOf, description: null }] : [schema];
  for (const each of retry && !until ? [] : schemas) {
    describeType(each, {
      piece: (name) => noted(pieces, typeWords[name]),
      description: (text) => noted(descriptions, text),
    });
  }
  return { pieces, descriptions };
}

/** The stock question names its arg or tool, and a confirmation the arguments that its words leave out. */
function namesShownBy(step: Instruction): string[] {
  if (step.op === 'ask') return step.text ? [] : [step.name];
  if (step.op !== 'callTool' || !step.confirm) return [];
  const { tool, args, confirm, hidesArgs } = step;
  const parts = flatten(confirm);
  const isInText = ({ name, value }: Argument): boolean =>
    parts.some((part) =>
      part.kind === 'arg' && value.kind === 'arg'
        ? part.variable === value.variable
        : part.kind === 'literal' && part.value === name,
    );
  const isStock = confirm.kind === 'literal' && confirm.value === stockConfirmation(tool);
  const listed = hidesArgs ? [] : args.filter((argument) => !isInText(argument));
  return [...(isStock ? [tool] : []), ...listed.map(({ name }) => name)];
}

/** A tool's own question comes after all of its arguments. */
function confirmationsOf({ tools }: CompiledBot, otherwise: Span): Sentence[] {
  return [...tools.values()].flatMap(({ confirm, parameters, origin }) => {
    if (confirm === undefined) return [];
    const span = origin.kind === 'file' ? origin.span : otherwise;
    const texts = [confirm, ...parameters.map(({ name }) => labelKey(name))];
    return texts.map((text) => ({ text, span, section: 'tools' }));
  });
}

/** The first of each, if it has words of its own: "10" and "${total}" have none. */
function byKey(sentences: Sentence[]): Map<string, Sentence> {
  const distinct = new Map<string, Sentence>();
  for (const sentence of sentences) {
    const key = textKey(sentence.text);
    if (!distinct.has(key) && /\p{L}/u.test(withoutPlaceholders(key))) distinct.set(key, sentence);
  }
  return distinct;
}
