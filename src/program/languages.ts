import { memo } from '../collections.ts';
import type { Agent, BotLanguage, CompiledBot } from './bot.ts';
import type { Tool } from './tool.ts';

/*
 * A bot with `languages` is compiled once for each. A turn gets the bot in the conversation's
 * language, and so runs as if the author had written it in that one.
 */

/** The bot in this language. Without one, or with one that it no longer has, in its own. */
export function inLanguage(bot: CompiledBot, tag: string | undefined): CompiledBot {
  const language = tag === undefined ? undefined : findLanguage(bot, tag);
  return (language && viewsOf(bot).get(language)) ?? bot;
}

const viewsOf = memo((bot: CompiledBot) => {
  const [, ...others] = bot.languages ?? [];
  return new Map(others.map((language) => [language, viewOf(bot, language)]));
});

function viewOf(bot: CompiledBot, language: BotLanguage): CompiledBot {
  const { agents, policies, phrases, locale } = language;
  const view = { ...bot, agents, policies, phrases, locale, language };
  const tools = [...bot.tools].map(([name, tool]): [string, Tool] => [
    name,
    tool.confirm === undefined ? tool : { ...tool, confirm: translated(view, tool.confirm) },
  ]);
  return { ...view, tools: new Map(tools) };
}

/** The language that serves a tag: `es-MX` gets `es-MX`, or else `es`, or else another Spanish. */
export function findLanguage(
  { languages = [] }: CompiledBot,
  wanted: string,
): BotLanguage | undefined {
  const code = codeOf(wanted);
  const related = languages.filter(({ tag }) => codeOf(tag) === code);
  const named = (name: string): BotLanguage | undefined =>
    related.find(({ tag }) => tag.toLowerCase() === name);
  return named(wanted.toLowerCase().replace('_', '-')) ?? named(code) ?? related[0];
}

/** A tag without its region: "es" for "es-MX". */
export function codeOf(tag: string): string {
  return tag.toLowerCase().split(/[-_]/, 1).join('');
}

/** One of the author's texts, such as a member of an enum, in the bot's current language. */
export function translated({ language }: CompiledBot, text: string): string {
  return language?.texts.get(textKey(text)) ?? text;
}

/** The name of an arg, a tool or a parameter. It is translated with spaces for its underscores. */
export function labelOf({ language, languages }: CompiledBot, name: string): string {
  if (language === languages?.[0]) return name;
  return language?.texts.get(labelKey(name)) ?? name;
}

export function labelKey(name: string): string {
  return textKey(name.replaceAll('_', ' '));
}

/** What a text is looked up by. An editor may wrap a line, or store an accent in another way. */
export function textKey(text: string): string {
  return text.normalize().trim().replace(/\s+/g, ' ');
}

/** The bot with each agent replaced, in every language. */
export function mapAgents(bot: CompiledBot, replace: (agent: Agent) => Agent): CompiledBot {
  const replaced = <Holder extends Pick<CompiledBot, 'agents'>>(holder: Holder): Holder => ({
    ...holder,
    agents: new Map([...holder.agents].map(([name, agent]) => [name, replace(agent)])),
  });
  const languages = bot.languages?.map(replaced);
  const [language] = languages ?? [];
  return language ? { ...bot, agents: language.agents, languages, language } : replaced(bot);
}
