import { expect, test } from 'vitest';
import { checkBot } from '../../src/check/check.ts';
import { loadBot } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';
import { codesOf, compiled } from './support.ts';

const MAIN = 'main: { steps: [bot: Hi] }\n';

test("the bot's config comes before config.yml, key by key and phrase by phrase", async () => {
  const folder = folderWith({
    'agents.yml': `${MAIN}phrases: { yes: Aye }\nconfig: { locale: en_gb, phrases: { yes: Yep, no: Nay } }`,
    'config.yml': 'locale: de\ntimezone: Europe/London\nphrases:\n  no: Nein\n  ask: Your ${arg}?',
  });
  expect(await compiled(folder)).toMatchObject({
    locale: 'en-GB',
    timeZone: 'Europe/London',
    phrases: { yes: 'Aye', no: 'Nay', ask: 'Your ${arg}?' },
  });
});

test.each([
  ['config: { locale: English }', 'wrong-value'],
  ['config: { timezone: Europe/Londn }', 'wrong-value'],
  ['config: text', 'wrong-type'],
  ['phrases: { godbye: Bye }', 'unknown-key'],
  ['phrases: { ask: "${name}?" }', 'unknown-name'],
  ['phrases: { ask: "${env.ASK}" }', 'misplaced-env'],
  ['model: { name: openai, api_key: "${env.KEY}" }', 'misplaced-env'],
  ['other: { type: llm agent, prompt: "Use ${env.KEY}." }', 'misplaced-env'],
])('%s is one error', async (line, code) => {
  expect(await codesOf({ yaml: MAIN + line })).toEqual([`error ${code}`]);
});

const yaml = `${MAIN}config:
  slack: { signing_secret: "\${env.SECRET}", bot_token: "\${env.SLACK}" }
  llm:
    chat:
      provider: custom
      server: \${env.SERVER}
      model: \${env.MODEL}
      timeout: \${env.TIMEOUT}`;
const env = { SERVER: 'http://127.0.0.1:1', MODEL: 'tiny', TIMEOUT: '5' };

test('a check needs no environment, and loading fills it in', async () => {
  expect((await checkBot({ yaml })).diagnostics).toEqual([]);
  expect((await loadBot({ yaml }, { env })).model).toBe('custom/tiny');
});

test('an unset variable is an error only if the model that needs it is used', async () => {
  await expect(loadBot({ yaml }, { env: { ...env, SERVER: '' } })).rejects.toThrow(
    /"llm.chat.server" needs the variable SERVER.*\n.*<yaml>:7/,
  );
  expect((await loadBot({ yaml }, { env: {}, model: 'echo' })).warnings).toEqual([]);
});

test("a variable's value that does not fit is not shown", async () => {
  const error = await loadBot({ yaml }, { env: { ...env, TIMEOUT: 'hunter' } }).catch(String);
  expect(error).toContain('TIMEOUT does not fit');
  expect(error).not.toContain('hunter');
});
