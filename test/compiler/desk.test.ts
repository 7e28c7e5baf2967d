import { expect, test } from 'vitest';
import { diagnosticsOf } from '../check/findings.ts';

const withStep = (step: string) =>
  diagnosticsOf(`{ events: { due: { steps: [bot: Due.] } }, main: { steps: [${step}] } }`);

test.each([
  'after: 5 Minutes',
  'after: 5\u00a0min',
  'after: 2 hrs',
  'after: 1 hour and 30 minutes',
  'at: 2030-01-31 9:00',
  'at: 2030-01-31 09:00:00 +01:00',
])('a time may be typed as "%s"', async (time) => {
  expect(await withStep(`{ schedule: due, ${time} }`)).toEqual([]);
});

test.each(['after: 5M', 'after: ', 'at: 01/02/2030'])('"%s" gets one finding', async (time) => {
  expect(await withStep(`{ schedule: due, ${time} }`)).toHaveLength(1);
});

test.each(['escalate', 'escalate: { queue: billing }'])('"%s" is shown its form', async (step) => {
  const [found] = await withStep(step);
  expect(found?.remedy).toContain('- escalate: support\n  within: 5m');
});

test.each([
  ['main: { type: llm agent, prompt: Help., uses: [escalate: billing] }', 'queue: support'],
  ['events: { main: { steps: [bot: Hi.] } }', 'rename the event'],
  ['{ events: { due: [bot: Due.] }, main: { steps: [user] } }', 'steps:'],
  [
    `events: { due: { args: [pin: { sensitive: true }], steps: [ask: pin] } }
main: { steps: [{ schedule: due, after: 1h, args: { pin: 1 } }] }`,
    'put "ask: pin" in the steps of "due"',
  ],
])('%s has a remedy', async (yaml, remedy) => {
  expect((await diagnosticsOf(yaml)).map((each) => each.remedy)).toEqual([
    expect.stringContaining(remedy),
  ]);
});
