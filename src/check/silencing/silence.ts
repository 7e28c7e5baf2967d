import { append } from '../../collections.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { slice, spanOfAll, type Located } from '../../diagnostics/positions.ts';
import { listed, quote, reportInto, type Problem } from '../../diagnostics/report.ts';
import { closest } from '../../diagnostics/suggest.ts';
import type { Ignore } from './comments.ts';

const DIRECTIVE = 'troupe-ignore';
/** The directive, then codes between commas. What follows them is the author's reason. */
const PARTS = /^(troupe[-_:] ?[\w-]*):? *(\w[\w-]*(?: *, *\w[\w-]*)*)?/;

/**
 * Drops the findings that comments silence, and warns of each comment that does nothing.
 * `fatal` are the errors that leave no bot to run.
 */
export function silence(
  found: Diagnostic[],
  ignores: Ignore[],
  fatal: ReadonlySet<Diagnostic>,
): Diagnostic[] {
  if (ignores.length === 0) return found;
  const findingsFor = indexByLine(found);
  const silenced = new Set<Diagnostic>();
  const warnings: Diagnostic[] = [];
  const { warning } = reportInto(warnings);

  for (const ignore of ignores) {
    const here = findingsFor(ignore);
    for (const code of codesIn(ignore.comment, warning)) {
      const named = here.filter((each) => each.code === code.text);
      for (const each of named) if (!fatal.has(each)) silenced.add(each);
      if (named.some((each) => fatal.has(each))) warning(unsilenceable(code));
      // After a fatal error some rules have not run, so the comment may yet be needed.
      else if (named.length === 0 && fatal.size === 0) warning(unused(code, here));
    }
  }
  return [...found.filter((each) => !silenced.has(each)), ...warnings];
}

function indexByLine(found: Diagnostic[]): (ignore: Ignore) => Diagnostic[] {
  const byLine = new Map<string, Diagnostic[]>();
  for (const each of found) append(byLine, `${each.span.file}:${each.span.line}`, each);
  return ({ comment, firstLine, lastLine }) => {
    const { file } = spanOfAll(comment);
    return Array.from(
      { length: lastLine - firstLine + 1 },
      (_, index) => byLine.get(`${file}:${firstLine + index}`) ?? [],
    ).flat();
  };
}

function codesIn(comment: Located, warn: (problem: Problem) => void): Located[] {
  const [whole = '', directive = '', list = ''] = PARTS.exec(comment.text) ?? [];
  const span = comment.spanOf(0, directive.length);
  const remedy = `write "${DIRECTIVE}" and the code in the finding's brackets, as in "${DIRECTIVE} missing-source"`;
  if (directive !== DIRECTIVE) {
    const isMeant = /^troupe[-_:] ?(ignore|disable)/.test(directive);
    if (isMeant || closest(directive, [DIRECTIVE])?.sure) {
      warn({ code: 'bad-ignore', message: `${quote(directive)} silences nothing`, span, remedy });
    }
    return [];
  }
  if (list === '') warn({ code: 'bad-ignore', message: 'this names no rule', span, remedy });
  const start = whole.length - list.length;
  return Array.from(list.matchAll(/[\w-]+/g), ({ 0: code, index }) =>
    slice(comment, start + index, start + index + code.length),
  );
}

function unsilenceable(code: Located): Problem {
  return {
    code: 'bad-ignore',
    message: `${quote(code.text)} can't be silenced, since the bot can't run with this error`,
    span: spanOfAll(code),
    remedy: 'mend the error, and remove this comment',
  };
}

function unused(code: Located, here: Diagnostic[]): Problem {
  const codes = [...new Set(here.map((each) => each.code))];
  const span = spanOfAll(code);
  const meant = closest(code.text, codes);
  if (meant) {
    return {
      code: 'bad-ignore',
      message: `${quote(code.text)} is not the code of this finding`,
      span,
      remedy: `did you mean ${quote(meant.name)}?`,
      ...(meant.sure && { fix: { span, text: meant.name } }),
    };
  }
  return {
    code: 'unused-ignore',
    message: `there is no ${quote(code.text)} to silence here`,
    span,
    remedy:
      codes.length > 0
        ? `remove it, or write ${listed(codes.map(quote), 'or')}`
        : 'remove it, or move it to the line of the finding',
  };
}
