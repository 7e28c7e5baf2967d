import type { DurableRuntime } from '../../src/runtime/durable/runtime.ts';
import type { Sent } from './user.ts';

export interface Audit {
  messages: number;
  lost: number;
  doubled: number;
  runTwice: number;
  /** The reply says that it was paid, and the ledger lacks it, or it is another message's reply. */
  untrue: number;
  unknown: number;
  failed: number;
}

const REPLY = /^(paid|unknown|failed) (\S+)$/;

/** Holds what users saw against the stored transcripts, and against what the tool really did. */
export async function audit(
  conversations: Map<string, Sent[]>,
  store: DurableRuntime,
  ledger: string,
): Promise<Audit> {
  const runs = new Map<string, number>();
  for (const invoice of ledger.split('\n').filter(Boolean))
    runs.set(invoice, (runs.get(invoice) ?? 0) + 1);
  const runTwice = [...runs.values()].filter((count) => count > 1).length;
  const found: Audit = {
    messages: 0,
    lost: 0,
    doubled: 0,
    runTwice,
    untrue: 0,
    unknown: 0,
    failed: 0,
  };

  for (const [id, sent] of conversations) {
    const transcript = (await store.export({ bot: 'cashier', id }))?.state.transcript ?? [];
    for (const { invoice, replies, answeredAt } of sent) {
      const count = (kind: 'user' | 'bot'): number =>
        transcript.filter(
          (entry) => entry.kind === kind && entry.text.split(' ').at(-1) === invoice,
        ).length;
      const seen = replies.flatMap((reply) =>
        [REPLY.exec(reply)].filter((match) => match !== null),
      );
      const [, outcome = 'failed', about = invoice] = seen[0] ?? [];
      found.messages += 1;
      const isKept = count('user') > 0 && (seen.length === 0 || count('bot') > 0);
      if (answeredAt === undefined || !isKept) found.lost += 1;
      else if (seen.length > 1 || count('user') > 1 || count('bot') > 1) found.doubled += 1;
      else if (about !== invoice || (outcome === 'paid' && !runs.has(invoice))) found.untrue += 1;
      else if (outcome === 'unknown') found.unknown += 1;
      else if (outcome === 'failed') found.failed += 1;
    }
  }
  return found;
}
