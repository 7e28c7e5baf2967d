import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, type TestContext } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { eventsOf } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { INITDB, startPostgres } from '../support/postgres.ts';
import { BOTS, readJson, RELEASES, ROOT } from './releases.ts';
import { startServer } from './server.ts';
import { carryOn, exportOf, restore } from './store.ts';

describe.each(RELEASES)('a store that $version wrote', ({ folder }) => {
  const exportedThen = (engine: string) =>
    eventsOf(readFileSync(join(folder, engine, 'export.jsonl'), 'utf8'));

  async function restored(engine: string, context: TestContext) {
    if (engine === 'sqlite') return restore(folder, folderWith());
    needs(context, INITDB);
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    return restore(folder, folderWith(), postgres);
  }

  test.for(['sqlite', 'postgres'])(
    'on %s opens whole, and its pending work is done',
    async (engine, context) => {
      const store = await restored(engine, context);

      // The state's format and the export's may have new versions.
      const exported = exportedThen(engine).map((each) => ({
        ...each,
        version: expect.any(Number),
        state: expect.any(Object),
      }));
      expect(eventsOf(await exportOf(ROOT, store))).toMatchObject(exported);

      const server = await startServer(ROOT, store, folderWith());
      onTestFinished(server.kill);
      const { plan, seen } = readJson(folder, engine, 'expected.json');
      const { answers, ...rest } = await carryOn(server, plan);
      expect({ ...rest, answers: seen.answers }).toEqual(seen);
      expect(answers).toMatchObject(seen.answers);
    },
  );

  test('a program goes on from the state in its export', async () => {
    const bot = await loadBot(join(BOTS, 'clerk'), { env: {}, dataFolder: folderWith() });
    onTestFinished(() => bot.close());
    const { state } = exportedThen('sqlite').find(({ id }) => id === 'confirming');
    expect((await bot.conversation({ state }).send('yes')).text).toBe('Sent 20.');
  });
});
