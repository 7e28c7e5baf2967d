import { join } from 'node:path';
import { quote, type Report } from '../../diagnostics/report.ts';
import { closest } from '../../diagnostics/suggest.ts';
import { codeOf, textKey } from '../../program/languages.ts';
import { fileBesideEntry, readText, type Project } from '../files/project.ts';
import { isEmpty, textOf, type MappingEntry, type Scalar } from '../yaml/node.ts';
import { parseYaml } from '../yaml/parse.ts';
import { inQuotes } from '../yaml/quoting.ts';
import { checkPlaceholders } from './placeholders.ts';
import type { Sentence, Sentences } from './sentences.ts';

export const LOCALES_FOLDER = 'locales';

const IN_CURLY_QUOTES = /^[“”„«»‘‚]\s*([^“”„«»]*[^“”„«»\s])\s?[“”«»‘’"]$/;
/** A comment that was meant as one has a space after its "#", and seldom a number. */
const CUT_BY_COMMENT = /^ +#(?:[^\s#]| \d)/;

/** The translations that can be used, by the `textKey` of their sources. */
export type Translations = ReadonlyMap<string, Scalar>;

/** The file that a language has, or should have. `es-MX` uses that of `es` unless it has its own. */
export function localeFileOf(project: Pick<Project, 'folder' | 'hasFolder'>, tag: string): string {
  const names = [tag, codeOf(tag)].flatMap((name) => [`${name}.yml`, `${name}.yaml`]);
  const paths = names.map((name) => join(LOCALES_FOLDER, name));
  return fileBesideEntry(project, paths) ?? join(project.folder, LOCALES_FOLDER, `${tag}.yml`);
}

/** Reads a locale file, and reports each entry that is missing from `wanted`, stale or mismatched. */
export function readLocaleFile(
  project: Project,
  path: string,
  sentences: Sentences,
  wanted: ReadonlyMap<string, Sentence>,
): Translations {
  const { report } = project;
  const translations = new Map<string, Scalar>();
  const entries = entriesIn(project, path);
  if (!entries) return translations;

  const lines = project.texts.get(entries[0]?.key.span.file ?? path)?.split('\n') ?? [];
  const listedKeys = new Set(entries.map(({ key }) => textKey(key.text)));
  const unlisted = [...wanted].filter(([key]) => !listedKeys.has(key));
  for (const [, { text, span }] of unlisted) {
    report.warning({
      code: 'missing-translation',
      message: `${path} has no entry for ${quote(text)}`,
      span,
      remedy: 'run "troupe translate" on the bot to add it, and then translate it',
    });
  }

  for (const { key, value } of entries) {
    const source = textKey(key.text);
    const written = textOf(value);
    if (value.kind !== 'scalar') {
      report.error({
        code: 'wrong-type',
        message: `a translation must be text, not a ${value.kind}`,
        span: value.span,
        remedy: 'write one "sentence": "translation" a line, each in quotes',
      });
    } else if (!sentences.all.has(source) && !sentences.optional.has(source)) {
      const untranslated = unlisted.map(([each]) => each);
      reportStale(key, untranslated, report);
    } else if (written?.text.trim()) {
      if (!written.isQuoted) checkUnquoted(key.text, written, lines, report);
      if (checkPlaceholders(key.text, written, report)) translations.set(source, written);
    } else if (wanted.has(source)) {
      report.warning({
        code: 'missing-translation',
        message: `${quote(key.text)} has no translation, so it is used as it is`,
        span: key.span,
        remedy: 'write one after the colon; repeat the text if it is the same in this language',
      });
    }
  }
  for (const choices of sentences.choices) reportMerged(choices, translations, report);
  return translations;
}

function entriesIn(project: Project, path: string): MappingEntry[] | undefined {
  const file = readText(project, path);
  const root = file && parseYaml(file, project.report);
  if (!root) return undefined;
  if (root.kind === 'mapping') return [...root.entries.values()];
  if (isEmpty(root)) return [];
  project.report.error({
    code: 'wrong-type',
    message: 'a locale file must map sentences to their translations',
    span: root.span,
    remedy: 'write one a line, like this:\n"Which tea?": "¿Qué té?"',
  });
  return undefined;
}

/** A translator who leaves out the straight quotes gets valid YAML, but may get another text. */
function checkUnquoted(
  source: string,
  { text, span }: Scalar,
  lines: string[],
  report: Report,
): void {
  const rest = lines[span.endLine - 1]?.slice(span.endColumn - 1).trimEnd() ?? '';
  const inner = text.replace(IN_CURLY_QUOTES, '$1').replace(/\s*""$/, '');
  if (CUT_BY_COMMENT.test(rest)) {
    const whole = { ...span, endColumn: span.endColumn + rest.length };
    report.warning({
      code: 'yaml-quotes',
      message: 'YAML takes " #" for the start of a comment, and drops the rest of this translation',
      span: whole,
      remedy: `put it in quotes: ${inQuotes(text + rest)}`,
      // Otherwise it may be a comment after all.
      ...(source.includes('#') && { fix: { span: whole, text: inQuotes(text + rest) } }),
    });
  } else if (inner !== text && !/^["'“„«‘]/.test(source)) {
    report.warning({
      code: 'look-alike',
      message: 'these quotes are part of the translation, so the user sees them',
      span,
      remedy: `write it between straight quotes: ${inQuotes(inner)}`,
      fix: { span, text: inQuotes(inner) },
    });
  }
}

function reportStale({ text, span }: Scalar, untranslated: string[], report: Report): void {
  const reworded = closest(textKey(text), untranslated)?.name;
  report.warning({
    code: 'stale-translation',
    message: `the bot has no text ${quote(text)}`,
    span,
    remedy: reworded
      ? `if it is now ${quote(reworded)}, change this key and check its translation`
      : 'remove the entry, or move its translation to the sentence that replaced it',
  });
}

/** A click is known by its title, so two choices with one title would be one choice. */
function reportMerged(choices: string[], translations: Translations, report: Report): void {
  const byTitle = new Map<string, string>();
  for (const source of choices.map(textKey)) {
    const title = textKey(translations.get(source)?.text ?? source).toLowerCase();
    const other = byTitle.get(title) ?? source;
    byTitle.set(title, other);
    const written = translations.get(source) ?? translations.get(other);
    if (!written || other.toLowerCase() === source.toLowerCase()) continue;
    report.error({
      code: 'mismatched-translation',
      message: `${quote(other)} and ${quote(source)} are offered together, and both become ${quote(written.text)}`,
      span: written.span,
      remedy: 'translate them differently',
    });
  }
}
