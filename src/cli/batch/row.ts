import { UsageError, type Bot, type Conversation, type Reply } from '../../index.ts';
import type { Json, JsonObject } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { completedIn } from '../../runtime/failure.ts';
import type { RunFlags } from '../load.ts';
import { readCells } from './cells.ts';
import type { BatchRow } from './input.ts';

export interface RowOutcome {
  text: string;
  result?: Json;
  error?: string;
  /** The queue in which the bot asked for a person. None comes in a batch. */
  escalated?: string;
  /** The message was not taken. */
  dropped?: true;
  /** The tools that succeeded before the row failed. Such a row is not run again. */
  completed?: string[];
  /** The message as the bot kept it, if it is one that hides values. */
  message?: string;
}

export const MESSAGE = 'message';

/** Gives the arg that a column names, or `MESSAGE`. A spreadsheet's capitals and spaces may differ. */
export type ColumnMap = (column: string) => string | undefined;

export function columnsFor({ args }: Conversation): ColumnMap {
  const names = Object.entries(args).flatMap(([agent, own]) =>
    Object.keys(own).flatMap((arg) => [arg, `${agent}.${arg}`]),
  );
  const exact = new Set([...names, MESSAGE]);
  const fold = (name: string): string => name.toLowerCase().replace(/[\s-]+/g, '_');
  const alike = new Map([...exact].map((name) => [fold(name), name]));
  return (column) => (exact.has(column) ? column : alike.get(fold(column)));
}

/** Runs a row in a conversation of its own. Undefined if it was interrupted. */
export async function runRow(
  bot: Bot,
  row: BatchRow,
  columns: ColumnMap,
  flags: RunFlags,
  signal: AbortSignal,
): Promise<RowOutcome | undefined> {
  if (row.fault !== undefined) return { text: '', error: row.fault };
  const filled = Object.entries(row.input).flatMap(([column, value]): [string, Json][] => {
    const name = columns(column);
    return name === undefined || value === null || value === '' ? [] : [[name, value]];
  });
  const { [MESSAGE]: message = null, ...args }: JsonObject = Object.fromEntries(filled);
  try {
    const { agent, language, session } = flags;
    const values = row.isCsv ? await readCells(bot, args, flags) : args;
    const conversation = bot.conversation({
      agent,
      language,
      session,
      args: { ...flags.arg, ...values },
    });
    // Closed from the start, it sets no timers.
    conversation.close();
    const reply = await replyTo(conversation, show(message), flags, signal);
    return reply.status === 'interrupted' ? undefined : outcomeOf(reply, flags.agent ?? 'main');
  } catch (error) {
    if (error instanceof UsageError) return { text: '', error: error.message };
    throw error;
  }
}

async function replyTo(
  conversation: Conversation,
  message: string,
  { agent, system, maxSteps }: RunFlags,
  signal: AbortSignal,
): Promise<Reply> {
  const options = { system, maxSteps, signal };
  if (message.trim() === '') return conversation.start(options);
  if (agent === undefined) {
    // The bot opens first, so that the message answers its first question.
    const opening = await conversation.start({ ...options, listen: true });
    if (opening.status !== 'waiting') return opening;
  }
  return conversation.send(message, options);
}

function outcomeOf({ text, events, status, error, dropped }: Reply, agent: string): RowOutcome {
  const finishes = events.filter((event) => event.type === 'finish');
  const result = finishes.findLast((finish) => finish.result !== undefined)?.result;
  const own = finishes.findLast((finish) => finish.agent === agent);
  const hasFailed = status === 'failed' || own?.status === 'error';
  const completed = completedIn(events);
  const asked = events
    .filter((event) => event.type === 'escalation')
    .find((each) => each.status === 'waiting');
  return {
    text,
    ...(result !== undefined && { result }),
    ...(hasFailed && { error: error ?? (own?.message || `"${agent}" ended with an error.`) }),
    ...(asked && { escalated: asked.queue }),
    ...(dropped && { dropped }),
    ...(completed && { completed }),
    message: events.find((event) => event.type === 'input')?.text,
  };
}
