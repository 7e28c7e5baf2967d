import { Composer, Lexer, Parser, type CST, type Document, type YAMLError } from 'yaml';

/** A file with more errors than this is not worth reading to its end, or a second time. */
export const MAX_ERRORS = 500;

/** Plain data only, whatever version a file declares. Merges and duplicate keys are ours to handle. */
const OPTIONS = { schema: 'core', resolveKnownTags: false, merge: false, uniqueKeys: false };

/** The parser's own reading of a text. */
export function readDocuments(text: string): Document.Parsed[] {
  // The parser makes an Error for each error, and their stack traces cost more than the parsing.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return [...new Composer(OPTIONS).compose(tokensOf(text))];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export function errorsOf({ errors, warnings }: Document.Parsed): YAMLError[] {
  // An unknown tag would silently swallow the first word of "!important news".
  return [...errors, ...warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
}

function* tokensOf(text: string): Generator<CST.Token> {
  let errors = 0;
  for (const token of new Parser().parse(text)) {
    yield token;
    if (token.type === 'error' && ++errors > MAX_ERRORS) return;
  }
}

/** The lexer's tokens, each with its offset in the text. */
export function* lexemesOf(text: string): Generator<{ token: string; offset: number }> {
  let offset = 0;
  for (const token of new Lexer().lex(text)) {
    yield { token, offset };
    // The lexer also yields marks of its own, which are not in the text.
    if (text.startsWith(token, offset)) offset += token.length;
  }
}
