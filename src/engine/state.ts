import type { Json, JsonObject } from '../json/json.ts';
import type { Words } from '../markdown/literal.ts';
import type { Triple } from '../program/facts.ts';
import type { BotEvent, Escalation } from './events.ts';
import type { Opaque, ToolRequest } from './ports.ts';
import type { TaskRequest } from './request.ts';

export const STATE_VERSION = 2;

/** A conversation between turns. It is plain JSON. */
export interface State {
  version: typeof STATE_VERSION;
  id: string;
  /** How many turns there have been. */
  turns: number;
  /** For a stored conversation: the bot's newest version in its last turn. */
  botVersion?: string;
  /** The agent that runs alone, when it is not the bot's own start. */
  alone?: string;
  /** The language that the bot speaks in it, if the bot has several, and who chose it. */
  language?: { tag: string; from: 'host' | 'user' };
  /** The active agents, the running one last. Empty before the start and after the end. */
  stack: Frame[];
  /** The values that the host and tools have given. One that is missing has its default. */
  session?: JsonObject;
  /** How often the customer has changed. Each change starts a new transcript. */
  epoch?: number;
  /** A secret has been taken out of a tool's result, so a placeholder may hide what a tool gave. */
  hasEchoed?: true;
  /** What `redact` has taken out of messages, sealed, by placeholder. `count` numbers the placeholders. */
  redacted?: { count: number; sealed: Record<string, string> };
  /** By variable. */
  values: Record<string, Value>;
  /** The result of the last call of each tool, agent and subflow. */
  results: Record<string, JsonObject>;
  transcript: TranscriptEntry[];
  /** The message that `claims`, `clicks` and `_user_input` refer to. */
  message?: Message;
  /** The buttons on offer. One that carries a request answers "Which of these do you mean?". */
  buttons: { title: string; request?: TaskRequest }[];
  /** The id of the open question, which an answer may carry to show what it is for. */
  question?: string;
  /** The last turn that took a message or started the bot. It is part of each question's id. */
  askedIn?: number;
  /** How many messages in a row no agent could handle. */
  misses: number;
  /** What the user has stated to kb agents with `learn: conversation`, by agent. */
  facts?: Record<string, Triple[]>;
  /** For agents with `memory: summary`, by agent. */
  summaries?: Record<string, Summary>;
  /** The state that each script agent's function has returned, by agent. */
  scripts?: JsonObject;
  /** The fields of each class that gives tools, by `file#Class`. */
  instances?: Record<string, JsonObject>;
  /** When an exit policy next acts, and how many times it has since the user last spoke. */
  timer?: { at: number; fired: number };
  /** Set while it waits for a person or has one. The bot is silent meanwhile. */
  escalation?: Escalation;
  /** The person who had it when the customer changed. Their next words may be meant for the last one. */
  displaced?: string;
  /** The events that are scheduled, or held while the bot is silent, in the order of their times. */
  events?: (BotEvent & { at: number })[];
  /** For a bot with `escalation`: how many messages in a row nothing has understood. */
  misunderstood?: number;
}

export interface Summary {
  text: string;
  /** How many entries of the transcript it stands for. */
  upTo: number;
}

export interface Value {
  value: Json;
  /** A sensitive value, as only the vault can read it. `value` is then its placeholder. */
  sealed?: string;
  /** Taken from what the user said, passed in a `call`, given at the start, or any other write. */
  from: 'user' | 'caller' | 'host' | 'bot';
  /** Its task is over, so it is cleared when that agent starts again. */
  spent?: true;
  /** The user's words could mean any of these, so there is no value. Empty if they were invalid. */
  doubt?: string[];
  /** The title of the choice that it was picked as, or of each one in a list. */
  title?: string | string[];
  /** What the user said for an arg with `choices`. It has no value until its `ask` accepts this. */
  proposed?: Json;
}

export interface Message {
  text: string;
  /** The title of the button that it chose. */
  click?: string;
  /** Whether it makes each claim that it has been read for, by the claim's id. */
  claims: Record<string, boolean>;
}

/** An active agent. Only the scheduler changes `at`, `returns`, `queue` and `wait`. */
export interface Frame {
  agent: string;
  /** The id of its current instruction. */
  at: string;
  /** The agent's steps when the frame last ran. See `outlineOf`. A version 1 state has none. */
  outline?: string;
  /** The steps of the agents that it calls, as they were then. See `calledStepsOf`. */
  calledSteps?: string;
  /** For a stored task: the bot's version that it runs on. See `versions.ts`. */
  version?: string;
  entry: 'called' | 'routed' | 'exit' | 'otherwise' | 'event';
  /** For `otherwise`: the agent whose `requires` it is to satisfy. */
  guarded?: string;
  /** The request that it was about to take up when an `otherwise` agent had to go first. */
  held?: { message?: Message; unread?: 'new' | 'routed' };
  /** The length of the transcript when it started. */
  since: number;
  /** The ids of the calls of the subflows that it is in. */
  returns: string[];
  /** What the user has asked for, and is still to be started from here. */
  queue: TaskRequest[];
  /** What the current instruction waits for, or last waited for. */
  wait?: Wait;
  /** How often each instruction with `tries` has been taken. A sensitive `ask` counts once it is answered. */
  tries: Record<string, number>;
  /** The `for` steps that it is in, the innermost last. */
  loops: Loop[];
  /** An llm agent's tool calls, while some still lack a result. */
  round?: Round;
  /** The steps that a correction can undo. See `undo-log.ts`. */
  undoLog: UndoEntry[];
  /** Steps that a correction has undone. One whose inputs are unchanged is not run again. */
  undone: UndoEntry[];
  /** Variables that a confirmed or `@once` call has acted on, which the user can no longer correct. */
  sealed: string[];
  /** The confirmed and `@once` calls that have succeeded in it, as the user is told of them. */
  effects?: string[];
  /** An llm agent's call that got neither a yes nor a no, and those after it. They are tried again. */
  unconfirmed?: ToolRequest[];
  /** The events that have come since it started, for its `wait` steps. */
  heard?: (BotEvent & { isTaken?: true })[];
  /** Set if it is a task with an outcome. See `scheduler/tasks.ts`. */
  task?: { id: string; isEscalated?: true };

  // Only the first frame of a task has these.
  /** The results of the task's own calls, which no digression replaces. */
  results?: Record<string, JsonObject>;
  /** Its args that a digression is using meanwhile. See `scheduler/ownership.ts`. */
  savedArgs?: Record<string, Value>;
  /** The values that a correction replaced, by variable, until the next answer. */
  beforeCorrection?: JsonObject;
}

export type Wait =
  | UserWait
  /** Something else goes first. Afterwards the frame asks its question again. `since` is a turn. */
  | { for: 'digression'; since?: number; suspended?: UserWait };

export type UserWait =
  /** Any message. */
  | { for: 'message'; question?: Question }
  | ValueWait
  | { for: 'person'; question?: never }
  /** With `isOver`, its time ran out while something else went first. */
  | { for: 'event'; question?: never; until?: number; isOver?: true }
  /** A yes or no to exactly this call. `message` is the one that led to the call. */
  | {
      for: 'confirmation';
      id?: string;
      question: Question;
      tool: string;
      args: JsonObject;
      message?: Message;
    };

/** The value of an `ask`. With `choices`, it shows a `page` of all their titles, or of `among`. */
interface ValueWait {
  for: 'value';
  question?: Question;
  invalidAnswers: number;
  page?: number;
  among?: string[];
  /** The variable, if it is sensitive. */
  secret?: string;
}

export type Confirmation = Extract<Wait, { for: 'confirmation' }>;

export interface Question extends Words {
  buttons: string[];
  /** The id of the `bot` step that asked it. */
  step?: string;
}

export interface Loop {
  /** The id of its `for`. */
  at: string;
  items: Json[];
  /** One for each item that is done. */
  results: Json[];
  /** The position of `items[0]` in the author's list. */
  first: number;
  /** How many subflows deep the `for` is. */
  depth: number;
  /** The current item has failed, and is skipped. */
  hasFailed?: true;
}

export type FramePlace = Pick<Frame, 'returns' | 'tries'> & Partial<Pick<Frame, 'loops'>>;

export interface UndoEntry {
  at: string;
  /** The variables that the step read or asked for. */
  uses: string[];
  /** The rest of the frame's position, for a step that a correction can go back to. */
  place?: FramePlace;
  /** The value that a `set` replaced. */
  undo?: { variable: string } & Pick<Value, 'value' | 'from' | 'sealed'>;
  /** The inputs of a message or a call, and the call's result. */
  done?: { inputs: Json; result?: JsonObject };
}

/** A model's tool calls and their results. They are one entry, so that trimming never parts them. */
export interface Round {
  text: string;
  calls: ToolRequest[];
  results: { text: string; failed: boolean }[];
  opaque?: Opaque;
}

/** `roundOf` names an llm agent that already sees the text in its round, so it is not shown twice. */
export type TranscriptEntry =
  | { kind: 'user'; text: string; images?: string[]; roundOf?: string }
  /** An aside is the runtime's remark to the user, which no model sees. */
  | ({ kind: 'bot'; agent: string; roundOf?: string; isAside?: true } & Words)
  | { kind: 'person'; author: string; text: string }
  | { kind: 'round'; agent: string; round: Round }
  /** From the runtime to one llm agent. */
  | { kind: 'note'; agent: string; about: 'args' | 'turn' | 'passages'; text: string };

export function newState(id: string): State {
  return {
    version: STATE_VERSION,
    id,
    turns: 0,
    stack: [],
    values: {},
    results: {},
    transcript: [],
    buttons: [],
    misses: 0,
  };
}

/** A copy to work on. Transcript and undo entries never change, so they are shared. */
export function draftOf(state: State): State {
  const frames = state.stack.map((frame) => ({ ...frame, undoLog: [] }));
  const draft: State = structuredClone({ ...state, stack: frames, transcript: [] });
  const stack = draft.stack.map((frame, at) => ({
    ...frame,
    undoLog: state.stack[at]?.undoLog.slice() ?? [],
  }));
  return { ...draft, stack, transcript: state.transcript.slice() };
}

/** The frames of the current task: the last one that was not called, and those that it called. */
export function currentTask(stack: Frame[]): Frame[] {
  const start = stack.findLastIndex(({ entry }) => entry !== 'called');
  return stack.slice(Math.max(start, 0));
}

/** Whether another agent reads what this frame returns. */
export function hasCaller({ stack }: State, frame: Frame): boolean {
  return frame.entry === 'called' && frame !== stack[0];
}

/** What the user last said: the button's title, if it was a click. */
export function userWords({ message }: State): string {
  return message?.click ?? message?.text ?? '';
}

export function isInterrupted(frame: Frame | undefined): boolean {
  return frame?.wait?.for === 'digression';
}

/** What a frame wants from the user, now or after a digression. */
export function userWaitOf(frame: Frame | undefined): UserWait | undefined {
  return frame?.wait?.for === 'digression' ? frame.wait.suspended : frame?.wait;
}

/** The sensitive variable that the open question asks for. */
export function secretAskedFor({
  stack,
  escalation,
}: Pick<State, 'stack' | 'escalation'>): string | undefined {
  const wait = escalation ? undefined : userWaitOf(stack.at(-1));
  return wait?.for === 'value' ? wait.secret : undefined;
}
