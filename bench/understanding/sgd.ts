// Single turns of the Schema-Guided Dialogue set, and the bots that an author would write for them.
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { JsonObject } from '../../src/json/json.ts';

export const KINDS = ['yes', 'yes and a question', 'answer', 'correction', 'request'] as const;

const labels = z.record(z.string(), z.object({ value: z.string().nullable(), words: z.string() }));
const slot = z.object({
  name: z.string(),
  description: z.string(),
  is_categorical: z.boolean(),
  possible_values: z.array(z.string()),
});
const intent = z.object({
  name: z.string(),
  description: z.string(),
  required_slots: z.array(z.string()),
  optional_slots: z.record(z.string(), z.string()),
  examples: z.array(z.string()),
});
const service = z.object({
  service_name: z.string(),
  slots: z.array(slot),
  intents: z.array(intent),
});
const turn = z.object({
  kind: z.enum(KINDS),
  service: z.string(),
  intent: z.string(),
  text: z.string(),
  question: z.string().default(''),
  asked: z.string().optional(),
  gives: labels,
  holds: labels.default({}),
});

export type Labels = z.infer<typeof labels>;
export type UserTurn = z.infer<typeof turn>;

/** One intent of one service, as a flow. */
export interface Task {
  service: string;
  domain: string;
  intent: string;
  agent: string;
  description: string;
  examples: string[];
  slots: z.infer<typeof slot>[];
}

export function readSgd(file: string): { tasks: Task[]; turns: UserTurn[] } {
  const data = z.object({ services: z.array(service), cases: z.array(turn) });
  const { services, cases } = data.parse(JSON.parse(readFileSync(file, 'utf8')));
  const tasks = services.flatMap(({ service_name, slots, intents }) =>
    intents.map(({ name, description, examples, required_slots, optional_slots }): Task => {
      const domain = service_name.replace(/_\d+$/, '');
      const used = [...required_slots, ...Object.keys(optional_slots)];
      return {
        service: service_name,
        domain,
        intent: name,
        agent: `${domain} ${name}`.replace(/ |(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase(),
        description,
        examples,
        slots: used.flatMap((each) => slots.filter((one) => one.name === each)),
      };
    }),
  );
  return { tasks, turns: cases };
}

/** It waits after these steps, so that its args can still be read. */
export function flowFor(task: Task, steps: JsonObject[]): JsonObject {
  const { description, examples } = task;
  const args = task.slots.map((each) => ({
    [each.name]: { ...schemaFor(each), description: each.description },
  }));
  return {
    type: 'flow agent',
    description,
    examples,
    args,
    steps: [...steps, { bot: 'Noted.' }, 'user'],
  };
}

export function asking({ slots }: Task): JsonObject[] {
  return slots.map(({ name, description }) => ({ ask: name, text: `${description}?` }));
}

/** The set has no types, so they are guessed from a slot's values and name. */
function schemaFor({ name, is_categorical, possible_values }: z.infer<typeof slot>): JsonObject {
  const words = name.split('_');
  if (is_categorical) {
    if (possible_values.includes('True')) return { type: 'boolean' };
    const areCounts = possible_values.every((value) => Number.isInteger(Number(value)));
    return areCounts ? { type: 'integer' } : { enum: possible_values };
  }
  if (words.includes('date')) return { type: 'date' };
  if (name.endsWith('time')) return { type: 'time' };
  return { type: /^number_of|amount|rating|stay_length/.test(name) ? 'number' : 'string' };
}
