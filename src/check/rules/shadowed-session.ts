import { quote } from '../../diagnostics/report.ts';
import type { Rule } from '../rule.ts';

/** An arg with a session value's name. It looks as if tools got it, and they never do. */
export const shadowedSession: Rule = {
  needsWholeBot: false,
  check({ agents, session }, report) {
    for (const { name, span } of [...agents.values()].flatMap(({ args }) => args)) {
      const value = session.get(name);
      if (!value) continue;
      const label = quote(`session.${name}`);
      report.warning({
        code: 'shadowed-session',
        message: `this arg is not ${label}, and a tool's parameter of this name never gets it`,
        span,
        path: [
          { span: value.span, note: `${label} is declared, and tools get it by name` },
          { span, note: 'an arg takes the same name' },
        ],
        remedy: `remove the arg and read ${label}, or rename the arg`,
      });
    }
  },
};
