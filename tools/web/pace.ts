import { mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** So that a slow process can't take a number that has been used and cleared away. */
const TICKETS_KEPT = 10;

/**
 * Runs `work` once no other process that shares the folder has worked for `gapMs`. Each turn is a
 * numbered file, which only one process can make. It is touched while the work lasts, so a process
 * that is killed holds nobody up.
 */
export async function inTurn<T>(folder: string, gapMs: number, work: () => Promise<T>): Promise<T> {
  const ticket = await takeTicket(folder, gapMs);
  const touch = (): void => utimesSync(ticket, new Date(), new Date());
  const heartbeat = setInterval(touch, gapMs / 3);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    touch();
  }
}

async function takeTicket(folder: string, gapMs: number): Promise<string> {
  mkdirSync(folder, { recursive: true });
  const ticket = (number: number): string => join(folder, String(number));
  for (;;) {
    const last = Math.max(0, ...readdirSync(folder).map(Number).filter(Number.isInteger));
    const age = Date.now() - (statSync(ticket(last), { throwIfNoEntry: false })?.mtimeMs ?? 0);
    // A time far ahead means that the clock was set back.
    if (Math.abs(age) < gapMs) {
      await setTimeout(gapMs - age);
    } else if (create(ticket(last + 1))) {
      rmSync(ticket(last - TICKETS_KEPT), { force: true });
      return ticket(last + 1);
    }
  }
}

function create(path: string): boolean {
  try {
    writeFileSync(path, '', { flag: 'wx' });
    return true;
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === 'EEXIST') return false;
    throw error;
  }
}
