import type { TaskReport, TurnEvent } from '../engine/events.ts';
import type { Json } from '../json/json.ts';
import type { ExpectedCall } from './format/test.ts';

/** What a test can see of some events. */
export interface Observed {
  /** The bot's own. A person's words are not among them. */
  messages: string[];
  /** The agent that spoke last. */
  agent?: string;
  buttons: string[];
  calls: ExpectedCall[];
  confirmations: ExpectedCall[];
  /** A refused agent is listed as a tool without arguments. */
  refusals: ExpectedCall[];
  verdicts: { name: string; verdict: string }[];
  result?: Json;
  /** The tasks that got an outcome. */
  outcomes: TaskReport[];
  hasEnded: boolean;
  errors: string[];
  modelCalls: number;
}

export function observe(events: TurnEvent[]): Observed {
  const spoken = events
    .filter((event) => event.type === 'message' || event.type === 'confirmation')
    .filter((event) => !('author' in event));
  const last = spoken.at(-1);
  const ends = events.filter((event) => event.type === 'end');
  return {
    messages: spoken.map(({ text }) => text.trim()),
    agent: last?.agent,
    buttons: (last?.type === 'message' && last.buttons) || [],
    calls: events.filter((event) => event.type === 'tool_call').map(callOf),
    confirmations: events.filter((event) => event.type === 'confirmation').map(callOf),
    refusals: events
      .filter((event) => event.type === 'refusal')
      .map(({ agent, tool = agent, args = {} }) => ({ tool, args })),
    verdicts: events.filter((event) => event.type === 'guardrail'),
    result: events
      .filter((event) => event.type === 'finish')
      .findLast(({ result }) => result !== undefined)?.result,
    outcomes: ends.flatMap(({ tasks = [] }) => tasks).filter(({ outcome }) => outcome),
    hasEnded: ends.at(-1)?.status === 'ended',
    errors: events.flatMap((event) => (event.type === 'error' ? event.text : [])),
    modelCalls: ends.reduce((sum, { modelCalls }) => sum + modelCalls, 0),
  };
}

function callOf({ tool, args }: ExpectedCall): ExpectedCall {
  return { tool, args };
}
