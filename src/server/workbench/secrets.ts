import { createDraftRedactor, createRedactor, type Redact } from '../../diagnostics/redact.ts';
import { couldBeSecret, secretsAmong, withoutAuthScheme } from '../../diagnostics/secrets.ts';
import { ENV_REFERENCE, type Environment } from '../../program/settings.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { environmentFor } from '../../runtime/environment.ts';
import { keysWrittenIn } from './mask.ts';

/** Anything shorter, such as `1`, `true` or `8080`, is all over ordinary text. */
const MIN_LENGTH = 6;
/** They describe the machine, and their values are in every path and error. */
const SYSTEM_VARIABLE =
  /^(?:PATH|HOME|PWD|OLDPWD|TMPDIR|TEMP|TMP|SHELL|USER|LOGNAME|HOSTNAME|TERM|TZ|LANG|LANGUAGE|LC_[A-Z]+|NODE_ENV)$/;
const FILE_PATH = /^(?:\/|[a-z]:\\)/i;

/** The values that one bot's workbench never shows. None is forgotten, since earlier turns may hold it. */
export class BotSecrets {
  readonly #values = new Set<string>();
  #redact = createRedactor([]);
  #redactDraft = createDraftRedactor([]);

  readonly redact: Redact = (text) => this.#redact(text);
  readonly redactDraft: Redact = (text) => this.#redactDraft(text);

  /** `saved` are the files on disk, if they differ from those of the bot that runs. */
  async learn({ bot, env, texts }: RunnableBot, saved = texts): Promise<void> {
    const references = [...saved.values()].flatMap((text) => [...text.matchAll(ENV_REFERENCE)]);
    const named = new Set([...bot.allow.env, ...references.map(([, name]) => name)]);
    // What this process does not have itself came from a `.env`.
    const isBots = (name: string): boolean => named.has(name) || env[name] !== process.env[name];
    const values = [
      ...valuesToHide(env, isBots),
      ...valuesToHide(await environmentFor(bot.folder, {}), () => true),
      ...keysWrittenIn(texts),
    ];
    for (const value of values) if (value.length >= MIN_LENGTH) this.#values.add(value);
    this.#redact = createRedactor([...this.#values]);
    this.#redactDraft = createDraftRedactor([...this.#values]);
  }
}

/** All values of the bot's own variables, and of the others those that may be keys. */
function valuesToHide(env: Environment, isBots: (name: string) => boolean): string[] {
  const variables = Object.entries(env).filter(([name]) => !SYSTEM_VARIABLE.test(name));
  const values = variables.flatMap(([name, value = '']) =>
    isBots(name) || (couldBeSecret(value) && !FILE_PATH.test(value)) ? value : [],
  );
  return [...values, ...secretsAmong(variables)].flatMap((value) => [
    value.trim(),
    withoutAuthScheme(value),
    ...partsOf(value),
  ]);
}

/** A tool may take a URL, a list or a block of JSON apart, and show the key alone. */
function partsOf(value: string): string[] {
  const inQuery = value.match(/(?<=[?&][\w-]+=)[^&#\s]{8,}/g) ?? [];
  const words = [...value.split(/[\s"',;:@?&]+/), ...value.split(/[^\w.-]+/)];
  return [...inQuery, ...words.filter((word) => couldBeSecret(word) && /[a-z]/i.test(word))];
}
