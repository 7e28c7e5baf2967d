import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { BROKEN, GREETER } from './bots.ts';

const action = parse(readFileSync('action.yml', 'utf8'));

/** Runs one of the action's steps as a runner does. */
function runAction(cwd: string, inputs: Record<string, string>, name = 'Check the bots') {
  const step = action.runs.steps.find((each: { name: string }) => each.name === name);
  const given = Object.entries<string>(step.env).map(([name, value]) => [
    name,
    value.replace(/\$\{\{ inputs\.(\S+) }}/, (_, key) => inputs[key] ?? action.inputs[key].default),
  ]);
  const runner = { GITHUB_ACTION_PATH: process.cwd(), GITHUB_WORKSPACE: cwd };
  return spawnSync('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], {
    cwd,
    env: { ...process.env, ...runner, ...Object.fromEntries(given) },
    encoding: 'utf8',
  });
}

test('the action annotates, writes SARIF and fails', (context) => {
  needs(context, 'bash');
  const cwd = folderWith({ 'my bot/agents.yml': GREETER.replace('next:', 'call:') });
  expect(runAction(cwd, {}).status).toBe(0);
  expect(runAction(cwd, { strict: 'yes' }).status).toBe(2);
  const inputs = { bots: ' my bot\r\n\n*/*.yml', strict: 'true', 'sarif-file': 'out.sarif' };
  const { status, stdout } = runAction(cwd, inputs);
  expect(status).toBe(1);
  expect(stdout).toMatch(/^::warning file=my bot\/agents.yml,.*\nChecked 1 bot: 0 errors/);
  expect(JSON.parse(readFileSync(join(cwd, 'out.sarif'), 'utf8')).runs[0].results).toHaveLength(1);
});

test('the action fails if a bot can do more than its audit says', async (context) => {
  needs(context, 'bash');
  const cwd = folderWith({ 'my bot/agents.yml': GREETER });
  const { stdout } = await troupe(['audit', 'my bot', '--format', 'json'], { cwd });
  writeFileSync(join(cwd, 'my bot/audit.json'), stdout);
  const compare = () => runAction(cwd, { audits: 'my bot/audit.json\r\n' }, 'Compare the audits');
  expect(compare().status).toBe(0);
  writeFileSync(join(cwd, 'my bot/agents.yml'), `${GREETER}\nallow: { net: true }`);
  expect(compare()).toMatchObject({ status: 1, stdout: expect.stringContaining('the network') });
});

test("the action's inputs are never code or options", (context) => {
  needs(context, 'bash');
  for (const { run } of action.runs.steps) expect(run).not.toContain('${{');
  const cwd = folderWith();
  const { stdout } = runAction(cwd, { bots: '$(touch a)\n"; touch b; "\n--version' });
  expect(stdout.match(/title=missing-file/g)).toHaveLength(3);
  expect(readdirSync(cwd)).toEqual([]);
});

test("the hook's command checks the bot of a changed file, and no other YAML", async () => {
  const [hook] = parse(readFileSync('.pre-commit-hooks.yaml', 'utf8'));
  const cwd = folderWith({ 'a/agents.yml': BROKEN, 'a/tools.py': '', 'ci.yml': 'on: push' });
  const args = hook.entry.split(' ').slice(1);
  expect((await troupe([...args, 'ci.yml'], { cwd })).status).toBe(0);
  expect((await troupe([...args, 'ci.yml', 'a/tools.py'], { cwd })).status).toBe(1);
});
