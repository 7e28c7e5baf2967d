import { nameOfLanguage } from '../../language/detect.ts';
import { packOf } from '../../language/packs.ts';
import type { Rule } from '../rule.ts';

/** A bot whose `locale` has stock phrases, which it goes without because it lists no `languages`. */
export const englishPhrases: Rule = {
  needsWholeBot: false,
  check({ locale, languages, settings }, report) {
    const code = packOf(locale)?.code;
    const written = settings.find(({ path }) => path.at(-1) === 'locale');
    if (!code || languages || !written) return;
    const name = nameOfLanguage(code);
    report.warning({
      code: 'english-phrases',
      message: `the bot reads ${name}, but says Troupe's own phrases in English`,
      span: written.span,
      remedy: `if it is written in ${name}, add "languages: [${code}]" at its top level`,
    });
  },
};
