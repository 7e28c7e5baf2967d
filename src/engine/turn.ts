import type { ValueReader } from '../language/reader.ts';
import type { CompiledBot } from '../program/bot.ts';
import type { TurnEvent } from './events.ts';
import type { Ports, Usage, Work } from './ports.ts';
import type { Frame, Question, State } from './state.ts';

/** What a turn is given. */
export interface TurnContext {
  bot: CompiledBot;
  ports: Ports;
  emit: (event: TurnEvent) => void;
  signal: AbortSignal;
  /** Added to llm agents' prompts. */
  system?: string;
  /** Replaces the bot's default model. */
  model?: string;
  /** Replaces each llm agent's bound on tool rounds. */
  maxSteps?: number;
  trace?: boolean;
}

/** What a turn has used so far, for its limits and its `end` event. */
export interface Counts {
  modelCalls: number;
  tokens: Usage;
  toolCalls: number;
  /** Items of `for` steps. Each may call the model as often as a turn may. */
  items: number;
  handOffs: number;
  /** The tool rounds of each llm agent. */
  rounds: Map<Frame, number>;
}

/** All that a model call needs. A summary is written between turns, and has only this. */
export interface CallContext extends TurnContext, Work {
  readonly counts: Counts;
}

/** A turn at work. Only `state` outlives it. */
export interface Turn extends CallContext {
  state: State;
  reader: ValueReader;
  /**
   * Whether the user's message is still to be taken: by whatever waits next (`new`), or only by
   * the start of the member that it was given to (`routed`).
   */
  unread: 'new' | 'routed' | false;
  /** A message came, so the turn may not end in silence. */
  owesReply: boolean;
  /** An llm agent waits for the user rather than opening the conversation. */
  listens: boolean;
  /** What an agent has said since the message was given to it. Such a question awaits the next one. */
  lastSaid?: Question;
  /** How the last task to end in this turn ended. */
  taskEnded?: 'success' | 'error' | 'cancelled';
  /** The user has seen something, a tool has run or a confirmation is answered: there is no way back. */
  hasActed: boolean;
  /** The sources that an agent has looked up, which its next words cite. */
  consulted: string[];
  apologised: boolean;
  fellBack: boolean;
  failed: boolean;
  /** Keeps apart the ids of calls that run side by side. */
  callPrefix: string;
}

/** After an instruction, the turn goes on with whatever is on top of the stack, or waits. */
export type Progress = 'go-on' | 'wait';

export function newCallContext(context: TurnContext): CallContext {
  const tokens = { input: 0, output: 0, cached: 0 };
  return {
    ...context,
    warn: (text) => context.emit({ type: 'warning', text }),
    progress: (task, done, total) => context.emit({ type: 'progress', task, done, total }),
    counts: { modelCalls: 0, tokens, toolCalls: 0, items: 0, handOffs: 0, rounds: new Map() },
  };
}

export function newTurn(setting: TurnContext, state: State, reader: ValueReader): Turn {
  return {
    ...newCallContext(setting),
    state,
    reader,
    unread: false,
    owesReply: false,
    listens: false,
    hasActed: false,
    consulted: [],
    apologised: false,
    fellBack: false,
    failed: false,
    callPrefix: '',
  };
}
