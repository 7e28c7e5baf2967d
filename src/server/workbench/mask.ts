import { isAlias, isPair, isScalar, LineCounter, parseAllDocuments, visit } from 'yaml';
import { redactSource, redactUrlPasswords } from '../../diagnostics/redact.ts';
import { couldBeSecret, isSecretName } from '../../diagnostics/secrets.ts';
import { expandEnv, hasEnvReference } from '../../program/settings.ts';

const SETTINGS = ['config', 'mcp', 'model', 'embedding', 'reranker'];
/** Any value under these keys may be a secret. */
const SECRET_SECTIONS = ['headers', 'env'];

interface MaskOptions {
  isConfig?: boolean;
  /** The lines whose key the bot doesn't know. It may be `api_key`, misspelt. */
  unknownKeys?: number[];
}

/** A YAML file with stars for its secrets, so that each line and column stays where it was. */
export function maskSecrets(text: string, options: MaskOptions = {}): string {
  let shown = text;
  for (const [from, to] of secretRanges(text, options)) {
    shown = shown.slice(0, from) + stars(shown.slice(from, to)) + shown.slice(to);
  }
  // This covers comments, and text that the parser skipped after a syntax error.
  return shown
    .split('\n')
    .map((line) => redactUrlPasswords(redactSource(line)))
    .join('\n');
}

function secretRanges(
  text: string,
  { isConfig = false, unknownKeys = [] }: MaskOptions,
): [number, number][] {
  const lineCounter = new LineCounter();
  const ranges: [number, number][] = [];
  for (const document of parseAllDocuments(text, { uniqueKeys: false, lineCounter })) {
    visit(document, {
      Pair(_, { key, value }, path) {
        const scalar = isAlias(value) ? value.resolve(document) : value;
        if (!isScalar(scalar) || !scalar.range) return;
        const above = path.filter(isPair).map((pair) => String(pair.key));
        const isSetting = isConfig || above.some((name) => SETTINGS.includes(name));
        const { line } = lineCounter.linePos((isScalar(key) ? key : scalar).range?.[0] ?? 0);
        const written = scalar.source ?? '';
        const isSecret = isSetting
          ? isSecretName(String(key)) ||
            unknownKeys.includes(line) ||
            SECRET_SECTIONS.includes(above.at(-1) ?? '')
          : isSecretName(String(key)) && couldBeSecret(written) && !/[\s.]/.test(written);
        if (isSecret && !onlyNamesVariable(written))
          ranges.push([scalar.range[0], scalar.range[1]]);
      },
    });
  }
  return ranges;
}

/** Such as `Bearer ${env.KEY}`. */
function onlyNamesVariable(text: string): boolean {
  return hasEnvReference(text) && !couldBeSecret(expandEnv(text, () => ''));
}

function stars(text: string): string {
  return text.replace(/\S/g, '*');
}
