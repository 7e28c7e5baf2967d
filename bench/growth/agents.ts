import { desks } from './bots.ts';
import { scriptedBot } from './model.ts';
import { inMemory } from './stages.ts';
import { cpuTimeOf, median, printTable } from './table.ts';

const SIZES = [10, 100, 500];
const ROUNDS = 200;

export async function manyAgents(): Promise<void> {
  const contenders = [];
  for (const size of SIZES) {
    const bot = await scriptedBot(desks(size, { front: true }));
    contenders.push({ size, bot, routed: new Array<number>(), answered: new Array<number>() });
  }
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const { size, bot, routed, answered } of contenders) {
      const send = await inMemory(bot).open();
      routed.push(await cpuTimeOf(() => send(`Put me through to desk_${round % (size - 1)}`)));
      answered.push(await cpuTimeOf(() => send('3')));
    }
  }
  const rows = [];
  for (const { size, bot, routed, answered } of contenders) {
    const routing = Math.max(...bot.sent.splice(0));
    const send = await inMemory(bot).open();
    await send('Hello');
    rows.push({
      agents: size,
      'largest routing request, bytes': routing,
      "an llm member's first request, bytes": bot.sent[0] ?? NaN,
      'CPU ms, routed turn': median(routed).toFixed(2),
      'CPU ms, bare answer': median(answered).toFixed(2),
      'CPU ms, first turn': routed[0]?.toFixed(0) ?? NaN,
    });
    await bot.close();
  }
  printTable('Routing among many agents', rows);
}
