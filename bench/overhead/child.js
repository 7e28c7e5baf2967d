// One contender's process. It is plain JavaScript, so that no loader runs beside what is timed.
import assert from 'node:assert/strict';
import { performance } from 'node:perf_hooks';
import { task } from './task.js';

const [file, options] = process.argv.slice(2);
const { open } = await import(file);
const contender = await open(JSON.parse(options));

process.on('message', async (turns) => {
  const latencies = [];
  const toolTimes = [];
  const before = process.cpuUsage();
  while (latencies.length < turns) {
    const pieces = [];
    const start = performance.now();
    const toolTime = await contender.turn(task.question, (piece) => pieces.push(piece));
    latencies.push(performance.now() - start);
    if (toolTime !== undefined) toolTimes.push(toolTime);
    assert.equal(pieces.join(''), task.answer);
    assert.ok(pieces.length > 1, 'The answer was not streamed.');
  }
  const { user, system } = process.cpuUsage(before);
  process.send({ cpu: (user + system) / 1000, latencies, toolTimes });
});
process.on('disconnect', async () => {
  await contender.close?.();
  process.exit();
});
process.send('ready');
