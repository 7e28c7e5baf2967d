import { listed, quote } from '../../diagnostics/report.ts';
import { closest } from '../../diagnostics/suggest.ts';
import { CHANNEL_NAMES, channelConfigLine, missingChannelKeys } from '../../program/channels.ts';
import type { Rule } from '../rule.ts';

/** A warning, since the bot works everywhere else. */
export const incompleteChannel: Rule = {
  needsWholeBot: false,
  check({ settings }, report) {
    for (const name of CHANNEL_NAMES) {
      const written = settings.filter(({ path, text }) => path[0] === name && text !== '');
      const [first] = written;
      if (!first) continue;
      const keys = written.map(({ path }) => path.slice(1).join('.'));
      for (const choices of missingChannelKeys(name, keys)) {
        const [key = ''] = choices;
        const near = written.find(({ path }) => closest(path[1] ?? '', [...choices])?.sure);
        report.warning({
          code: 'incomplete-channel',
          message: `${quote(name)} needs ${listed([...choices], 'or')}, and its webhook is closed until then`,
          span: (near ?? first).keySpan,
          remedy: `${near ? 'correct this key' : 'add it'}, like this:\n${channelConfigLine(name, key)}`,
        });
      }
    }
  },
};
