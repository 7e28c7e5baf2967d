// Finds only what is wrong in every version of Python 3, so that new syntax is never refused.
// A rarer mistake is Python's to report, when it loads the file.
import type { SourceFile } from '../source.ts';
import { syntaxError, type LogicalLine, type Token } from './tokens.ts';

const words = (text: string): Set<string> => new Set(text.split(' '));

const OPENS_BLOCK = words('if elif else for while try except finally with def class async');
const KEYWORDS = new Set([
  ...OPENS_BLOCK,
  ...words('and as assert await break continue del from global import in is lambda nonlocal'),
  ...words('not or pass raise return yield'),
]);
/** Names that are keywords at the start of a statement. */
const SOFT_KEYWORDS = words('match case type lazy');
const INFIX = words('= == != < > <= >= += -= *= /= := -> % // & | ^ << >> and or');
const NEEDS_OPERAND = new Set([...INFIX, ...words('+ - ~ ** not')]);
const ENDS_OPERAND = words(') ] } , ; :');

export function checkLine(file: SourceFile, { tokens }: LogicalLine): void {
  checkHeader(file, tokens);
  tokens.forEach((token, at) => checkPair(file, token, tokens[at + 1]));
}

/** Where the header of a compound statement ends, or -1. */
export function headerEnd(tokens: Token[]): number {
  if (!OPENS_BLOCK.has(tokens[0]?.text ?? '')) return -1;
  return tokens.findIndex(({ text, depth }) => text === ':' && depth === 0);
}

function checkHeader(file: SourceFile, tokens: LogicalLine['tokens']): void {
  const [first] = tokens;
  if (!OPENS_BLOCK.has(first.text)) return;
  const end = headerEnd(tokens);
  if (end < 0) {
    const cause = `this "${first.text}" line has no colon`;
    throw syntaxError(file, tokens.at(-1) ?? first, cause, 'end it with ":"');
  }
  const header = tokens.slice(0, end).filter(({ depth }) => depth === 0);
  const equals = header.find(({ text }) => text === '=');
  if (equals && !header.some(({ text }) => text === 'lambda')) {
    throw syntaxError(file, equals, '"=" assigns, and can\'t stand here', 'compare with "=="');
  }
  const [keyword, name, opener] = first.text === 'async' ? tokens.slice(1) : tokens;
  const isNamed = name?.kind === 'name' && !KEYWORDS.has(name.text);
  if (keyword?.text === 'def' && !(isNamed && /^[([]$/.test(opener?.text ?? ''))) {
    const cause = 'a function needs a name that is not a keyword, and then its parameters';
    throw syntaxError(file, name ?? keyword, cause, 'write "def name(parameters):"');
  }
}

function checkPair(file: SourceFile, token: Token, next: Token | undefined): void {
  const lacksOperand =
    NEEDS_OPERAND.has(token.text) && (!next || ENDS_OPERAND.has(next.text) || INFIX.has(next.text));
  if (lacksOperand || (/^[([{,]$/.test(token.text) && next?.text === ',')) {
    const cause = `a value is missing after "${token.text}"`;
    throw syntaxError(file, token, cause, 'write the value, or remove what is left over');
  }
  const endsValue = isValue(token) || /^[)\]}]$/.test(token.text);
  if (!next || !endsValue || !isValue(next) || SOFT_KEYWORDS.has(token.text)) return;
  if (token.kind === 'string' && next.kind === 'string') return;
  const remedy =
    token.text === 'print' ? 'write print(...)' : 'put a comma or an operator between them';
  throw syntaxError(file, next, 'two values stand side by side', remedy);
}

function isValue({ kind, text }: Token): boolean {
  return kind !== 'symbol' && !KEYWORDS.has(text);
}
