import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BANK } from '../cli/bots.ts';
import { troupe } from '../support/cli.ts';
import { startProvider } from '../support/provider.ts';
import { openChat } from './terminal.ts';

test('/save writes a test that passes with no key, without what was undone', async (context) => {
  const provider = await startProvider();
  const roll = { calls: [{ name: 'roll', args: {} }] };
  provider.script(
    'Hello.',
    'Never mind.',
    roll,
    ({ messages }) => `It is ${messages.at(-1)!.text}`,
  );
  const files = {
    'agents.yml': 'dice: { type: llm agent, description: Rolls., prompt: Roll., uses: [roll] }',
    'tools.ts': '/** Rolls. */\nexport function roll(): number { return Math.random(); }',
  };
  const chat = await openChat(context, files, { env: provider.env.openai });
  chat.say('Oops');
  chat.say('/undo');
  chat.say('Roll for me');
  chat.say('/save A lucky roll');
  await chat.sees('Saved a-lucky-roll.test.yml and a-lucky-roll.recording.yml.');
  chat.say('/save A lucky roll');
  await chat.sees('Saved a-lucky-roll-2.test.yml');

  expect(readFileSync(join(chat.folder, 'a-lucky-roll.test.yml'), 'utf8')).not.toContain('Oops');
  expect(provider.requests).toHaveLength(4);
  const { status, stdout } = await troupe(['test'], { cwd: chat.folder });
  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining('2 passed') });
});

test('/save of an offline chat needs no recording', async (context) => {
  const chat = await openChat(context, BANK);
  chat.say('tea');
  await chat.sees('Pay for tea?');
  chat.say('y');
  await chat.sees('It is paid.');
  chat.say('/save');
  await chat.sees('Saved chat.test.yml. ');

  expect(readdirSync(chat.folder).sort()).toEqual(['agents.yml', 'chat.test.yml', 'tools.ts']);
  expect(readFileSync(join(chat.folder, 'chat.test.yml'), 'utf8')).toContain('receipt line 30');
  expect(await troupe(['test'], { cwd: chat.folder })).toMatchObject({ status: 0 });
});
