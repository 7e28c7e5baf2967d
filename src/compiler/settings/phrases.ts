import { listed, quote, type Report } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { DEFAULT_LANGUAGE } from '../../language/packs.ts';
import type { PhraseName } from '../../language/phrases.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { hasEnvReference } from '../../program/settings.ts';
import { entriesOf, nameOf, textOf, type Node, type Scalar } from '../yaml/node.ts';
import { misplacedEnvReference } from './environment.ts';

const PLACEHOLDER = /\$\{[^}]*\}?/g;

/** The author's wording for the runtime's sentences. */
export function phrasesIn(node: Node | undefined, report: Report): CompiledBot['phrases'] {
  const phrases: CompiledBot['phrases'] = {};
  for (const { key, value } of entriesOf(node)) {
    const written = textOf(value);
    if (!isPhraseName(key.text)) {
      const names = Object.keys(DEFAULT_LANGUAGE.phrases);
      report.error({
        code: 'unknown-key',
        message: `${quote(key.text)} is not a phrase`,
        span: key.span,
        ...didYouMean(nameOf(key), names, `write ${listed(names, 'or')}`),
      });
    } else if (written) {
      checkPlaceholders(key.text, written, report);
      phrases[key.text] = written.text;
    }
  }
  return phrases;
}

function isPhraseName(name: string): name is PhraseName {
  return Object.hasOwn(DEFAULT_LANGUAGE.phrases, name);
}

function checkPlaceholders(name: PhraseName, written: Scalar, report: Report): void {
  const known: string[] = DEFAULT_LANGUAGE.phrases[name].match(PLACEHOLDER) ?? [];
  for (const { 0: text, index } of written.text.matchAll(PLACEHOLDER)) {
    if (known.includes(text)) continue;
    const span = written.spanOf(index, index + text.length);
    const has = known.length > 0 ? `only ${listed(known, 'and')}` : 'no placeholders';
    report.error(
      hasEnvReference(text)
        ? misplacedEnvReference(span)
        : {
            code: 'unknown-name',
            message: `the phrase ${quote(name)} has ${has}`,
            span,
            remedy:
              known.length > 0 ? `write ${listed(known, 'or')}, or plain text` : 'write plain text',
          },
    );
  }
}
