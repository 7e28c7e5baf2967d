import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { compileBot } from '../../compiler/compile.ts';
import { kindOf, projectIn, readText } from '../../compiler/files/project.ts';
import { canonicalTag } from '../../compiler/languages/languages.ts';
import { localeFileOf, LOCALES_FOLDER } from '../../compiler/languages/locale-file.ts';
import { sentencesFor, type Sentences } from '../../compiler/languages/sentences.ts';
import { updateLocaleFile } from '../../compiler/languages/update.ts';
import { parseYaml } from '../../compiler/yaml/parse.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { counted, reportInto } from '../../diagnostics/report.ts';
import { BotError, UsageError } from '../../index.ts';
import { nameOfLanguage } from '../../language/detect.ts';
import { codeOf } from '../../program/languages.ts';

/** The findings of `check` that this command has counts of its own for. */
const COUNTED = ['missing-translation', 'stale-translation'];

export async function translate(path: string, language: string | undefined): Promise<void> {
  const { bot, listSentences, diagnostics, texts } = await compileBot(path);
  // With an error in the bot, a sentence may be missing. One in a translation is no obstacle.
  const errors = diagnostics.filter(
    ({ severity, span }) =>
      severity === 'error' &&
      !(bot && dirname(resolve(span.file)) === resolve(bot.folder, LOCALES_FOLDER)),
  );
  if (!bot || !listSentences || errors.length > 0)
    throw new BotError(errors, texts, bot?.files ?? []);

  const [own = bot.locale, ...others] = bot.languages?.map(({ tag }) => tag) ?? [];
  if (language === undefined && others.length === 0) {
    throw new UsageError(`Name a language, as in: troupe translate ${path} es`);
  }
  const tags = language === undefined ? others : [tagOf(language, own)];
  const project = { folder: kindOf(path) === 'folder' ? path : dirname(path), hasFolder: true };
  const files = new Map(tags.map((tag) => [localeFileOf(project, tag), tag]));
  for (const [file, tag] of files) {
    const faults = diagnostics.filter(
      ({ code, span }) => resolve(span.file) === resolve(file) && !COUNTED.includes(code),
    );
    await update(file, tag, listSentences(), faults.length);
  }

  const unlisted = tags.filter((tag) => !others.includes(tag));
  if (unlisted.length > 0) {
    const line = `languages: [${[own, ...others, ...unlisted].join(', ')}]`;
    process.stdout.write(`To use it, write this at the top level of the bot:\n${line}\n`);
  }
}

function tagOf(language: string, own: string): string {
  const tag = canonicalTag(language);
  if (tag === undefined) {
    throw new UsageError(`"${language}" is not a language. Give its code, such as es or es-MX.`);
  }
  if (tag === own || tag === codeOf(own)) {
    throw new UsageError(
      `${nameOfLanguage(tag)} is the bot's own language, by its "languages" or "locale". Name another. If it is written in another, put that one first in "languages".`,
    );
  }
  return tag;
}

async function update(
  file: string,
  tag: string,
  sentences: Sentences,
  faults: number,
): Promise<void> {
  const before = kindOf(file) ? readLocale(file) : undefined;
  const header = `# The bot's texts in ${nameOfLanguage(tag)}. Write each one in the quotes after its colon,\n# and copy each \${...} as it is. An empty one is used as the author wrote it.\n\n{}`;
  const { text, untranslated, stale } = updateLocaleFile(
    before ?? header,
    sentencesFor(sentences, tag),
    sentences.optional,
  );
  if (text !== before) {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  }
  const counts = [
    ...(untranslated > 0 ? [`${counted(untranslated, 'text')} to translate`] : []),
    ...(faults > 0 ? [`${counted(faults, 'problem')}, which "troupe check" shows`] : []),
    ...(untranslated + faults === 0 ? ['all is translated'] : []),
    ...(stale > 0 ? [`${stale} no longer in the bot, kept at the end`] : []),
  ];
  process.stdout.write(`${file}: ${counts.join('; ')}\n`);
}

/** A file that can't be read whole is never written over. */
function readLocale(file: string): string {
  const diagnostics: Diagnostic[] = [];
  const project = projectIn(undefined, new Map(), reportInto(diagnostics));
  const read = readText(project, file);
  const root = read && parseYaml(read, project.report);
  if (!read || diagnostics.some(({ severity }) => severity === 'error')) {
    throw new BotError(diagnostics, project.texts, [file]);
  }
  if (root?.kind === 'list' || (root?.kind === 'scalar' && root.value !== null)) {
    throw new UsageError(
      `${file} does not map sentences to translations. Fix it, or move it away.`,
    );
  }
  // Our parser forgives more than the one that writes the file back.
  const [error] = parseDocument(read.text, { schema: 'failsafe' }).errors;
  if (error) {
    throw new UsageError(
      `${file} can't be rewritten, because of line ${error.linePos?.[0].line ?? 1}. Remove any "---" there, and indent with ordinary spaces.`,
    );
  }
  return read.text;
}
