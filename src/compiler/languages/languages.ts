import { resolve } from 'node:path';
import type { Span } from '../../diagnostics/diagnostic.ts';
import { quote, type Report } from '../../diagnostics/report.ts';
import { nameOfLanguage } from '../../language/detect.ts';
import { languageOf } from '../../language/packs.ts';
import type { Agent, BotLanguage, CompiledBot } from '../../program/bot.ts';
import { codeOf, textKey } from '../../program/languages.ts';
import { compileAgent, type AgentDeclaration } from '../agents/kind.ts';
import { kindOf, type Project } from '../files/project.ts';
import type { BotScope } from '../scope.ts';
import { compilePolicies } from '../trust/guards.ts';
import { textsOf, type Node } from '../yaml/node.ts';
import { localeFileOf, readLocaleFile, type Translations } from './locale-file.ts';
import { hasPack, sentencesFor, type Sentences } from './sentences.ts';
import { translatorOf } from './translator.ts';

/** An item of `languages`. */
export interface ListedLanguage {
  tag: string;
  locale: string;
  span: Span;
}

/** The bot in its own language, and what it was compiled from. */
interface Original {
  bot: CompiledBot;
  listSentences: () => Sentences;
  declarations: ReadonlyMap<string, AgentDeclaration>;
  policies: Node | undefined;
  scope: BotScope;
}

/** The config's `locale` gives its region to a language that is listed without one. */
export function readLanguages(
  node: Node | undefined,
  locale: string | undefined,
  report: Report,
): ListedLanguage[] {
  const languages: ListedLanguage[] = [];
  for (const { text, span } of textsOf(node)) {
    const tag = canonicalTag(text);
    if (tag === undefined) {
      const remedy = 'write its code, with a region if you like: es, de, fr or es-MX';
      report.error({
        code: 'wrong-value',
        message: `${quote(text)} is not a language`,
        span,
        remedy,
      });
    } else if (languages.some((each) => each.tag === tag)) {
      const message = `${quote(text)} is already in "languages"`;
      report.warning({ code: 'duplicate-name', message, span, remedy: 'remove one of the two' });
    } else {
      languages.push({ tag, locale: locale && codeOf(locale) === tag ? locale : tag, span });
    }
  }
  for (const { tag, span } of languages.filter((each) => !hasPack(each.tag))) {
    report.warning({
      code: 'no-language-pack',
      message: `Troupe has no words for ${nameOfLanguage(tag)}, so it can't read a typed yes, no or number in it`,
      span,
      remedy: 'offer buttons and set a model; the locale file has the stock phrases too',
    });
  }
  return languages;
}

/** "es-MX" for "ES_mx". Undefined if it is not the tag of a known language. */
export function canonicalTag(text: string): string | undefined {
  try {
    const [tag] = Intl.getCanonicalLocales(text.trim().replace('_', '-'));
    return tag !== undefined && nameOfLanguage(tag) !== tag ? tag : undefined;
  } catch {
    return undefined;
  }
}

/** Compiles the bot again for each of its other languages. */
export function withLanguages(original: Original, [own, ...others]: ListedLanguage[]): CompiledBot {
  const { bot, scope } = original;
  if (!own) return bot;
  const sentences = original.listSentences();
  const { agents, policies, phrases, locale } = bot;
  const texts = new Map([...sentences.all].map(([key, { text }]) => [key, text]));
  const language = { tag: own.tag, agents, policies, phrases, locale, texts };
  const translations = others.map((listed) =>
    compileLanguage(
      original,
      sentences,
      listed,
      translationsFor(listed, own, sentences, scope.project),
    ),
  );
  const files = [...scope.project.files];
  return { ...bot, files, languages: [language, ...translations], language };
}

function translationsFor(
  { tag, span }: ListedLanguage,
  own: ListedLanguage,
  sentences: Sentences,
  project: Project,
): Translations {
  const path = localeFileOf(project, tag);
  // Another region of the bot's own language needs only what differs.
  const wanted = codeOf(tag) === codeOf(own.tag) ? new Map() : sentencesFor(sentences, tag);
  if (project.hasFolder && kindOf(path)) return readLocaleFile(project, path, sentences, wanted);
  // So that a watcher sees it appear.
  if (project.hasFolder) project.files.add(resolve(path));
  if (wanted.size > 0) {
    project.report.warning({
      code: 'missing-translation',
      message: `there is no ${path}, so the bot's own texts are not in ${nameOfLanguage(tag)}`,
      span,
      remedy: 'run "troupe translate" on the bot to write it',
    });
  }
  return new Map();
}

function compileLanguage(
  { bot, declarations, policies, scope }: Original,
  sentences: Sentences,
  { tag, locale }: ListedLanguage,
  translations: Translations,
): BotLanguage {
  // The faults of the bot's own files have been reported, and `inOrder` drops the repeats.
  const translator = translatorOf(translations, sentences, bot);
  const agents = [...declarations].map(([name, declaration]): [string, Agent] => {
    const agent = compileAgent(declaration, { ...scope, translator });
    // An id comes from a step's words, and a change of language must not look like an edit.
    for (const [at, step] of agent.program.entries()) {
      step.id = bot.agents.get(name)?.program[at]?.id ?? step.id;
    }
    if (agent.type !== 'kb') return [name, agent];
    agent.retrieval.embedding ??= bot.embedding;
    return [name, { ...agent, locale }];
  });

  const texts = new Map([...translations].map(([key, { text }]) => [key, text]));
  // Such a member is a name in every language, and so no sign of the bot's own.
  for (const member of [...sentences.members.values()].flat()) {
    if (!texts.has(textKey(member))) texts.set(textKey(member), member);
  }
  return {
    tag,
    locale,
    agents: new Map(agents),
    policies: compilePolicies(policies, { ...scope, translator }),
    phrases: phrasesOf(bot, texts),
    texts,
  };
}

/** The author's wordings, translated or not, and any stock phrase that the file has. */
function phrasesOf(bot: CompiledBot, texts: BotLanguage['texts']): CompiledBot['phrases'] {
  const wordings = Object.entries({ ...languageOf(bot.locale).phrases, ...bot.phrases });
  const translated = wordings.flatMap(([name, wording]): [string, string][] => {
    const text = texts.get(textKey(wording));
    return text === undefined ? [] : [[name, text]];
  });
  return { ...bot.phrases, ...Object.fromEntries(translated) };
}
