import { quote } from '../../diagnostics/report.ts';
import type { Rule } from '../rule.ts';
import { isUntrusted, type Inflow } from '../trust/inflow.ts';
import { firstOf, originsIn, pathOf, sessionWritesOf, type Trace } from '../trust/origins.ts';

/** A user's or a model's word that can become a session value, other than through a tool. */
export const untrustedSession: Rule = {
  needsWholeBot: true,
  isBinding: true,
  check(bot, report, texts) {
    const writes = sessionWritesOf(bot);
    if (writes.length === 0) return;
    const origins = originsIn(bot, texts);
    // Another session value has its own error.
    const follows = ({ from }: Inflow): boolean =>
      typeof from === 'string' || from.kind !== 'session';

    for (const { name, span, inflows } of writes) {
      const trace = firstOf(origins.behind(inflows, follows), isUntrusted);
      if (!trace) continue;
      const who = trace.inflow.from === 'user' ? 'a user' : 'a model';
      report.error({
        code: 'untrusted-session',
        message: `${who} can choose the value of ${quote(`session.${name}`)}`,
        span,
        path: pathOf(trace),
        remedy: remedyFor(trace),
      });
    }
  },
};

function remedyFor(trace: Trace): string {
  let instead: string | undefined;
  for (let at: Trace | undefined = trace; at; at = at.next) instead = at.inflow.instead ?? instead;
  return instead === undefined
    ? 'have a tool check the value, and set this straight from what the tool returns, as in "verify.result"'
    : `read ${quote(instead)}, which never holds what the call was given`;
}
