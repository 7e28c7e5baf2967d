import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/folder.ts';
import { openChat } from './terminal.ts';

/** Makes Ink fail to load, as a damaged installation would. */
const NO_INK = {
  'register.mjs': `import { register } from 'node:module';
    register('./hooks.mjs', import.meta.url);`,
  'hooks.mjs': `export function resolve(name, context, next) {
    if (name === 'ink') throw new Error('It is missing.');
    return next(name, context);
  }`,
};

test('a chat goes on when Ink does not load', async (context) => {
  const env = { NODE_OPTIONS: `--import=${join(folderWith(NO_INK), 'register.mjs')}` };
  const agents = "main: { steps: [bot: Ready., user, bot: 'You said ${_user_input}.', user] }";
  const chat = await openChat(context, { 'agents.yml': agents }, { env });
  await chat.sees(/"ink" did not load[^]*It is missing/);
  chat.say('hello');
  await chat.sees('You said hello.');
  await chat.idle();
  chat.press('C-d');
  await chat.sees('exit 0');
  expect(chat.text()).not.toContain('hooks.mjs');
});
