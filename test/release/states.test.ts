import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { startProvider } from '../support/provider.ts';
import { resume } from './play.ts';
import { BOTS, readJson, RELEASES } from './releases.ts';

describe.each(RELEASES)('a state that $version wrote', ({ folder }) => {
  test.each(readdirSync(join(folder, 'states')))('%s goes on as it did then', async (file) => {
    const read = () => readJson(folder, 'states', file);
    const { bot: name, hasModel, state, continuations } = read();
    const provider = await startProvider();
    const bot = await loadBot(join(BOTS, name), { env: hasModel ? provider.env.openai : {} });
    onTestFinished(() => bot.close());

    for (const expected of continuations) {
      expect(await resume(bot, state, expected.next, provider)).toEqual(expected);
    }
    expect(state).toEqual(read().state);

    // A program may open the state, store it again at once, and go on later.
    const opened = bot.conversation({ state });
    opened.close();
    const stored = JSON.parse(JSON.stringify(opened.state));
    const [first] = continuations;
    expect(await resume(bot, stored, first.next, provider)).toEqual(first);
  });
});
