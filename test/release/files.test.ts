import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventsOf, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { BATCH, copyBot, factFileOf, GENERATE, WARRANTY } from './files.ts';
import { RELEASES } from './releases.ts';

describe.each(RELEASES)('the files that $version wrote', ({ folder }) => {
  function botWithFiles(name: string) {
    const bot = copyBot(name, folderWith());
    cpSync(join(folder, 'files', name), bot, { recursive: true });
    return bot;
  }

  test('an index is used, and nothing but the question is embedded', async () => {
    const provider = await startProvider();
    const options = { cwd: botWithFiles('library'), env: provider.env.openai };
    const events = eventsOf((await troupe([...WARRANTY, '--json'], options)).stdout);
    expect(events.filter(({ type }) => type === 'warning')).toEqual([]);
    expect(events.find(({ type }) => type === 'message').text).toBe(
      'The warranty lasts two years.',
    );
    expect(provider.embeddingRequests.flatMap(({ body }) => body.input)).toEqual([WARRANTY[2]]);
  });

  test.each(['advice', 'library'])('the recording of %s replays with no key', async (name) => {
    const { stdout } = await troupe(['test', '--format=json'], { cwd: botWithFiles(name) });
    expect(JSON.parse(stdout).tests).toMatchObject([{ status: 'passed', failures: [] }]);
  });

  test('learnt facts are known', async () => {
    const [cwd, home] = [copyBot('library', folderWith()), folderWith()];
    cpSync(join(folder, 'files/facts.jsonl'), factFileOf(cwd, home));
    const args = ['run', '.', 'Who graduated from Yale?', '--agent=alumni'];
    const { stdout } = await troupe(args, { cwd, env: { TROUPE_HOME: home } });
    expect(stdout).toBe('Bo graduated from Yale.\n');
  });

  test("a batch's output is resumed, and its row does not run again", async () => {
    const cwd = botWithFiles('clerk');
    const rows = () => eventsOf(readFileSync(join(cwd, 'answers.jsonl'), 'utf8'));
    const [{ text }] = rows();
    writeFileSync(join(cwd, 'rows.jsonl'), '{"message":"One"}\n{"message":"Two"}\n');
    expect(await troupe(BATCH, { cwd })).toMatchObject({ status: 0 });
    expect(rows()).toMatchObject([{ text }, { text: expect.stringContaining('Posted under') }]);
  });

  test('generated tests pass, and their seal lets them be generated again', async () => {
    const cwd = botWithFiles('leaving');
    expect(await troupe(['test'], { cwd })).toMatchObject({ status: 0 });
    expect(await troupe(GENERATE, { cwd })).toMatchObject({ status: 0 });
  });
});
