import { randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { tool } from 'troupe';

export function send_money(amount: number) {
  return amount;
}

/** Never the same twice, so a second run shows. */
export function stamp() {
  return randomUUID();
}

export async function mail() {
  await hangIfAsked('mail');
}

export const charge_card = tool({
  idempotent: true,
  async run(_args, { idempotencyKey }) {
    await hangIfAsked('charge_card');
    return idempotencyKey;
  },
});

/** Lets the server be killed while this tool runs. */
async function hangIfAsked(name: string) {
  if (!existsSync('hang')) return;
  writeFileSync(`${name}.started`, '');
  await sleep(25_000);
}
