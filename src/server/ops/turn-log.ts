import type { FastifyBaseLogger } from 'fastify';
import type { TurnObserver } from '../../runtime/durable/worker.ts';
import type { Lease } from '../../store/store.ts';
import type { Redactor } from './redactor.ts';
import { outcomeOf } from './tool-outcome.ts';

interface Setting {
  log: FastifyBaseLogger;
  redactor: Redactor;
  traceId: string | undefined;
}

/** One line for each attempt at a turn, after a line for each thing that went wrong in it. */
export function turnLog(lease: Lease, { log, redactor, traceId }: Setting): TurnObserver {
  const { conversation, turn, attempts: attempt, acceptedAt } = lease;
  const about = { bot: conversation.bot, conversation: conversation.id, turn, attempt, traceId };
  const spent = { modelCalls: 0, toolCalls: 0, tokens: { input: 0, output: 0, cached: 0 } };
  // With no end, the process is stopping or has lost its lease.
  let status = 'abandoned';
  return {
    event(event) {
      if (event.type === 'tool_call') {
        spent.toolCalls += 1;
      } else if (event.type === 'tool_result' && event.error !== undefined) {
        log.warn({ ...about, tool: event.tool, outcome: outcomeOf(event) }, 'tool failed');
      } else if (event.type === 'warning') {
        log.warn({ ...about, text: redactor.complaint(event.text) }, 'turn warning');
      } else if (event.type === 'error') {
        const text = redactor.complaint(event.text);
        log.error({ ...about, fault: event.fault, text }, 'turn error');
      } else if (event.type === 'end') {
        status = event.status;
        spent.modelCalls = event.modelCalls;
        spent.tokens = event.tokens;
      }
    },
    close() {
      log.info({ ...about, status, ...spent, ms: Date.now() - acceptedAt }, 'turn');
    },
  };
}
