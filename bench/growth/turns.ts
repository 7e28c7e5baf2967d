import { statSync } from 'node:fs';
import { join } from 'node:path';
import { queryPostgres, startPostgres } from '../../test/support/postgres.ts';
import { SCENARIOS, type Scenario } from './bots.ts';
import { scriptedBot, type ScriptedBot } from './model.ts';
import { inMemory, inStore, type Stage } from './stages.ts';
import { cpuTimeOf, median, printTable } from './table.ts';

const WINDOW = 10;
const WINDOWS = 9;
const EARLY_START = 10 - WINDOW / 2;
const LATE_START = 1000 - (WINDOW * WINDOWS) / 2;
const ALL_TURNS = LATE_START + WINDOWS * (EARLY_START + 2 * WINDOW);

type Cost = Record<'ms' | 'bytes' | 'prompt', number>;
type Costs = Record<'early' | 'late', Cost[]>;

export async function longConversations(folder: string): Promise<void> {
  const rows = [];
  for (const [at, scenario] of SCENARIOS.entries()) {
    const bot = await scriptedBot(scenario.yaml);
    const file = join(folder, `turns-${at}.db`);
    for (let round = 0; round < 2; round += 1) await measure(scenario, bot, inMemory(bot));
    const memory = await measure(scenario, bot, inMemory(bot));
    const sqlite = await measure(scenario, bot, await inStore(bot, file));
    rows.push({
      bot: scenario.name,
      'CPU ms, in memory': compared(memory, 'ms'),
      'CPU ms, on SQLite': compared(sqlite, 'ms'),
      'bytes to the store': compared(sqlite, 'bytes'),
      'bytes to the model': compared(memory, 'prompt'),
      'file grew, bytes a turn': Math.round(statSync(file).size / ALL_TURNS),
    });
    await bot.close();
  }
  printTable('Turn 1,000 over turn 10', rows);
}

export async function longConversationsOnPostgres(): Promise<void> {
  const postgres = await startPostgres();
  const rows = [];
  try {
    for (const scenario of SCENARIOS) {
      const bot = await scriptedBot(scenario.yaml);
      const url = await postgres.database();
      const ask = async (figure: string): Promise<number> =>
        Number(Object.values((await queryPostgres(url, `SELECT ${figure}`))[0] ?? {})[0]);
      const size = (): Promise<number> => ask('pg_database_size(current_database())');
      const stage = await inStore(bot, url);
      const before = await size();
      const written = (): Promise<number> => ask("pg_current_wal_insert_lsn() - '0/0'");
      const costs = await measure(scenario, bot, { ...stage, written });
      rows.push({
        bot: scenario.name,
        'bytes of write-ahead log': compared(costs, 'bytes'),
        'database grew, bytes a turn': Math.round(((await size()) - before) / ALL_TURNS),
      });
      await bot.close();
    }
  } finally {
    await postgres.stop();
  }
  printTable('Turn 1,000 over turn 10, on PostgreSQL', rows);
}

/** The long conversation warms the JIT. Its windows then alternate with those of new conversations. */
async function measure({ says }: Scenario, { sent }: ScriptedBot, stage: Stage): Promise<Costs> {
  async function begin(turns: number): Promise<() => Promise<Cost>> {
    const send = await stage.open();
    let turn = 0;
    const play = async (count: number): Promise<void> => {
      for (let left = count; left > 0; left -= 1) await send(says((turn += 1)));
    };
    await play(turns);
    return async () => {
      sent.length = 0;
      const before = await stage.written();
      const ms = await cpuTimeOf(() => play(WINDOW));
      const bytes = (await stage.written()) - before;
      return { ms, bytes, prompt: sent.reduce((sum, size) => sum + size, 0) };
    };
  }
  const costs: Costs = { early: [], late: [] };
  const late = await begin(LATE_START);
  for (let window = 0; window < WINDOWS; window += 1) {
    const early = await begin(EARLY_START);
    costs.early.push(await early());
    costs.late.push(await late());
  }
  await stage.close();
  return costs;
}

function compared({ early, late }: Costs, figure: keyof Cost): string {
  const perTurn = (costs: Cost[]): number => median(costs.map((cost) => cost[figure])) / WINDOW;
  const [from, to] = [perTurn(early), perTurn(late)];
  const digits = figure === 'ms' ? 2 : 0;
  return to === 0
    ? 'none'
    : `${(to / from).toFixed(2)}× (${from.toFixed(digits)} to ${to.toFixed(digits)})`;
}
