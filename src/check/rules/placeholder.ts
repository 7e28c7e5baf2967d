import { quote } from '../../diagnostics/report.ts';
import { holdsPlaceholder } from '../../diagnostics/secrets.ts';
import { hasEnvReference } from '../../program/settings.ts';
import type { Rule } from '../rule.ts';

/** Sections whose values go to another service as they stand. */
const SECTIONS = ['model', 'llm', 'llm_config', 'slack', 'facebook'];

/** A value such as `<your_api_key>`, left over from the example that the file was copied from. */
export const placeholder: Rule = {
  needsWholeBot: false,
  check({ settings }, report) {
    for (const { path, text, span } of settings) {
      const isLeftOver = !hasEnvReference(text) && holdsPlaceholder(text);
      if (!isLeftOver || !SECTIONS.includes(path[0] ?? '')) continue;
      report.warning({
        code: 'placeholder',
        message: `${quote(path.join('.'))} holds a placeholder, which nothing fills in`,
        span,
        remedy:
          path.at(-1) === 'api_key'
            ? "remove the line, and set the provider's key in the environment if one is needed"
            : 'put the real value in its place, or remove the line',
      });
    }
  },
};
