import { createHash } from 'node:crypto';
import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { BOTS } from './releases.ts';

export const WARRANTY = [
  'run',
  '.',
  'How long does the warranty last?',
  '--agent=manual',
  '--model=echo',
];
export const BATCH = ['run', '.', '--agent=post', '--batch=rows.jsonl', '--output=answers.jsonl'];
export const GENERATE = ['test', '.', '--generate', '--output=generated.test.yml'];

/** A copy of a bot, in which Troupe may write. */
export function copyBot(name: string, scratch: string) {
  cpSync(join(BOTS, name), join(scratch, name), { recursive: true });
  return join(scratch, name);
}

/** Where a release keeps a bot's learnt facts, and so where every later one must look. */
export function factFileOf(bot: string, home: string) {
  const hash = createHash('sha256').update(`${bot}\0agents.yml`).digest('hex');
  return join(home, 'facts', `${basename(bot)}-${hash.slice(0, 12)}.jsonl`);
}
