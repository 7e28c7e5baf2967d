// The turn that every contender takes.
import { readFileSync } from 'node:fs';

export const task = JSON.parse(readFileSync(new URL('task.json', import.meta.url), 'utf8'));

export const names = task.specialists.map(({ name }) => name);

export const routerPrompt = [
  task.router,
  ...task.specialists.map(({ name, description }) => `${name}: ${description}`),
].join('\n');

/** The body of every tool. */
export function find({ id }) {
  return { id, status: 'shipped' };
}
