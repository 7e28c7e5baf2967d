import type { Span } from '../../diagnostics/diagnostic.ts';
import { locatorOf } from '../../diagnostics/positions.ts';
import { couldBeSecret, isSecretName, knownKeysIn } from '../../diagnostics/secrets.ts';
import { hasEnvReference } from '../../program/settings.ts';
import type { Rule } from '../rule.ts';

const FOR_A_MODEL =
  'set it as OPENAI_API_KEY, ANTHROPIC_API_KEY or OPENROUTER_API_KEY, in the environment or .env;\nfor a server of your own, write "api_key: ${env.NAME}" in the config';
const FOR_OTHERS = 'keep it out of version control, and replace it if the file was ever shared';

/** A key in a file that is likely to be committed. No message holds the key. */
export const secretInFile: Rule = {
  needsWholeBot: false,
  check({ settings }, report, texts) {
    const lines = new Set<string>();
    const warn = (span: Span, remedy: string): void => {
      const line = `${span.file}:${span.line}`;
      if (lines.has(line)) return;
      lines.add(line);
      const message = 'a key is written into this file, for all who get the file to read';
      report.warning({ code: 'secret-in-file', message, span, remedy });
    };

    for (const { path, text, span, keySpan } of settings) {
      const name = path.at(-1) ?? '';
      if (!isSecretName(name) || !couldBeSecret(text) || hasEnvReference(text)) continue;
      // A code frame masks a value only beside its key, so point at the key if they are apart.
      const isBeside = span.line === keySpan.line && span.endLine === span.line;
      warn(isBeside ? span : keySpan, name === 'api_key' ? FOR_A_MODEL : FOR_OTHERS);
      lines.add(`${span.file}:${span.endLine}`);
    }
    for (const [file, text] of texts) {
      const isCode = /\.(?:[cm]?[jt]s|py)$/.test(file);
      const remedy = isCode
        ? 'read it from the environment, and list the variable under "allow.env"'
        : FOR_OTHERS;
      const locate = locatorOf(file, text);
      for (const { key, index } of knownKeysIn(text))
        warn(locate(index, index + key.length), remedy);
    }
  },
};
