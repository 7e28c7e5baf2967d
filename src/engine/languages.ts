import { memo } from '../collections.ts';
import { isJsonObject, type Json, type JsonSchema } from '../json/json.ts';
import { show } from '../json/show.ts';
import { nameOfLanguage } from '../language/detect.ts';
import type { Language } from '../language/language.ts';
import { DEFAULT_LANGUAGE, languageOf } from '../language/packs.ts';
import { spokenBy } from '../language/phrases.ts';
import type { ValueReader } from '../language/reader.ts';
import { describeType } from '../language/type-description.ts';
import { SEPARATOR } from '../language/values/lists.ts';
import { indexOf, type CompiledBot } from '../program/bot.ts';
import { effectsOf } from '../program/effects.ts';
import type { Instruction } from '../program/instruction.ts';
import { textKey, translated } from '../program/languages.ts';
import { evaluateTitles } from './evaluate.ts';
import { userWaitOf } from './state.ts';
import type { Turn } from './turn.ts';

/* In a translated bot, users see and say titles. Args, conditions and tools get the author's values. */

/** For a model that writes to the user. A bot without `languages` has no such rule. */
export function languageRule({ language }: CompiledBot): string | undefined {
  return language && `Write to the user in ${nameOfLanguage(language.tag)}.`;
}

/** A value as the user sees it: a member of an enum by its title. */
export function titleOfMember(bot: CompiledBot, value: Json): string {
  return typeof value === 'string' ? translated(bot, value) : show(value);
}

/** What an arg accepts, as the user is told it. A locale file's words go before the pack's. */
export function expectedOf(bot: CompiledBot, schema: JsonSchema): string | undefined {
  const { typeWords, capitalisesNouns } = spokenBy(bot);
  const sources = languageOf(bot.languages?.[0]?.locale ?? bot.locale).typeWords;
  const titled = mapEnum(schema, (members) => members.map((each) => titleOfMember(bot, each)));
  return describeType(titled, {
    piece: (name) => bot.language?.texts.get(textKey(sources[name])) ?? typeWords[name],
    description(text) {
      const said = translated(bot, text);
      if (capitalisesNouns) return said;
      return said.replace(/^\p{Lu}(?=\p{Ll}| )/u, (first) => first.toLowerCase());
    },
  });
}

/** The locale's reader as this bot needs it. Without `languages`, a source is cited in English. */
export function adaptReader(reader: ValueReader, bot: CompiledBot): ValueReader {
  if (spokenBy(bot) === reader.language) return withTitles(reader, bot);
  return { ...reader, language: citingInEnglish(reader.language) };
}

const citingInEnglish = memo((language: Language): Language => ({
  ...language,
  citePage: DEFAULT_LANGUAGE.citePage,
}));

/** A reader that also finds an enum's members by their titles, and names them by those. */
function withTitles(reader: ValueReader, bot: CompiledBot): ValueReader {
  if (bot.language === bot.languages?.[0]) return reader;
  const titleOf = (value: Json): Json =>
    typeof value === 'string' ? translated(bot, value) : value;
  return {
    ...reader,
    find(text, schema, hints) {
      const members = membersOf(schema);
      if (members.length === 0) return reader.find(text, schema, hints);
      const valueOf = (said: Json): Json =>
        Array.isArray(said)
          ? said.map(valueOf)
          : (members.find((member) => titleOf(member) === said) ?? said);
      const both = mapEnum(schema, (all) => [...new Set([...all.map(titleOf), ...all])]);
      return reader.find(text, both, hints).map((found) => {
        const readings = found.readings.map((each) => {
          const value = valueOf(each.value);
          return { ...each, value, title: [value].flat().map(titleOf).map(show).join(SEPARATOR) };
        });
        // A member that fits by its title and by its value is one reading.
        return { ...found, readings: [...new Map(readings.map((r) => [r.title, r])).values()] };
      });
    },
  };
}

function membersOf({ enum: members, items }: JsonSchema): Json[] {
  if (Array.isArray(members)) return members;
  return isJsonObject(items) ? membersOf(items) : [];
}

function mapEnum(schema: JsonSchema, change: (members: Json[]) => Json[]): JsonSchema {
  if (Array.isArray(schema.enum)) return { ...schema, enum: change(schema.enum) };
  return isJsonObject(schema.items) ? { ...schema, items: mapEnum(schema.items, change) } : schema;
}

/** The author's title, if these words are a button of the variable's `ask` or of the open question. */
export function untranslated(turn: Turn, variable: string, words: Json): Json {
  const { bot, state, reader } = turn;
  const frame = state.stack.at(-1);
  const agent = frame && bot.agents.get(frame.agent);
  const original = frame && bot.languages?.[0]?.agents.get(frame.agent);
  if (typeof words !== 'string' || !agent || !original || agent === original) return words;

  const asking = indexOf(agent, userWaitOf(frame)?.question?.step ?? '');
  const titlesOf = (step: Instruction | undefined): string[] =>
    step ? evaluateTitles(turn, effectsOf(step).buttons) : [];
  for (const [at, step] of agent.program.entries()) {
    if (at !== asking && effectsOf(step).asks !== variable) continue;
    const chosen = titlesOf(step).findIndex((title) => reader.language.isSameWording(title, words));
    if (chosen >= 0) return titlesOf(original.program[at])[chosen] ?? words;
  }
  return words;
}
