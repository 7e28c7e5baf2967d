import type { Json, JsonObject } from '../json/json.ts';
import type { Triple } from '../program/facts.ts';
import type { Opaque, ToolRequest } from './ports.ts';

export const STATE_VERSION = 1;

/** A conversation between turns. It is plain JSON. */
export interface State {
  version: typeof STATE_VERSION;
  id: string;
  /** How many turns there have been. */
  turns: number;
  /** The agent that runs alone, when it is not the bot's own start. */
  alone?: string;
  /** The active agents, the one at work last. Empty before the start and after the end. */
  stack: Frame[];
  /** By variable. */
  values: Record<string, Value>;
  /** What the last call of each tool, agent and subflow left. */
  results: Record<string, JsonObject>;
  transcript: TranscriptEntry[];
  /** The message that `claims`, `clicks` and `_user_input` refer to. */
  message?: Message;
  /** The buttons on offer. One that carries a request settles "Which of these do you mean?". */
  buttons: { title: string; request?: TaskRequest }[];
  /** How many messages in a row nothing could take. */
  misses: number;
  /** What the user has stated to kb agents with `learn: conversation`, by agent. */
  facts?: Record<string, Triple[]>;
  /** For agents with `memory: summary`, by agent. */
  summaries?: Record<string, Summary>;
  /** What each script agent's function has asked to be kept, by agent. */
  scripts?: JsonObject;
  /** The fields of each class that gives tools, by `file#Class`. */
  instances?: Record<string, JsonObject>;
  /** When an exit policy next acts, and how many times it has since the user last spoke. */
  timer?: { at: number; fired: number };
}

export interface Summary {
  text: string;
  /** How many entries of the transcript it stands for. */
  upTo: number;
}

export interface Value {
  value: Json;
  /** Taken from what the user said, passed in a `call`, given at the start, or any other write. */
  from: 'user' | 'caller' | 'host' | 'bot';
  /** It belonged to a task that is over, and goes when that agent starts again. */
  spent?: true;
  /** The user's words gave no value, but could mean one of these. Empty if they mean nothing valid. */
  doubt?: string[];
}

export interface Message {
  text: string;
  /** The title of the button that it chose. */
  click?: string;
  /** The claims that have been settled for it, by id. */
  claims: Record<string, boolean>;
}

/** An active agent and its place. */
export interface Frame {
  agent: string;
  /** The id of its current instruction. */
  at: string;
  entry: 'called' | 'routed' | 'exit';
  /** How long the transcript was when it started. */
  since: number;
  /** The instructions that called the subflows that it is in. */
  returns: string[];
  /** How often each instruction with `tries` has been taken. */
  tries: Record<string, number>;
  /** The `for` steps that it is in, the innermost last. */
  loops: Loop[];
  /** What the user has asked for and is still to be started from here. */
  queue: TaskRequest[];
  /** The steps that a correction can take back. See `trail.ts`. */
  trail: UndoEntry[];
  /** Those that it has taken back, and need not do again. */
  retraced: UndoEntry[];
  /** Variables that a confirmed call has acted on. */
  sealed: string[];
  /** Its `ask` has been put, and so many answers would not do. */
  asking?: { refused: number };
  /** What it last asked, to ask again after an interruption. */
  question?: Question;
  interrupted?: true;
  /** The exact call that the user has been asked about, and the message that led to it. */
  confirming?: { tool: string; args: JsonObject; message?: Message };
  /** An llm agent's tool calls, while some still lack a result. */
  round?: Round;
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

export interface UndoEntry {
  at: string;
  /** The variables that the step read or asked for. */
  uses: string[];
  /** The rest of the frame's place, for a step that can be gone back to. */
  place?: Pick<Frame, 'returns' | 'tries'> & Partial<Pick<Frame, 'loops'>>;
  /** What a `set` replaced. */
  undo?: { variable: string } & Pick<Value, 'value' | 'from'>;
  /** What a message or a call was made from, and what the call gave. */
  done?: { inputs: Json; result?: JsonObject };
}

export interface Question {
  text: string;
  buttons: string[];
}

/** Something that the user asked for, and the member that is to do it. */
export interface TaskRequest {
  /** The ensemble that takes it, any nested ones, and last the member. */
  path: string[];
  text: string;
  /** Missing when the message has not been read for this member yet. */
  heard?: Extracted;
  /** A kb agent's answer, when routing has found it already. */
  answer?: { text: string; sources: string[] };
}

/** What a message told a flow. */
export interface Extracted {
  /** By variable, in the user's words or as values. `None` takes a value back. */
  args: JsonObject;
  claims: Record<string, boolean>;
  /** The user meant to change something said before. */
  corrects?: boolean;
}

/** A model's tool calls and their results: one entry, so that nothing can part them. */
export interface Round {
  text: string;
  calls: ToolRequest[];
  results: { text: string; failed: boolean }[];
  opaque?: Opaque;
}

/** `roundOf` names the llm agent whose round holds this already, and who so doesn't see it twice. */
export type TranscriptEntry =
  | { kind: 'user'; text: string; images?: string[]; roundOf?: string }
  | { kind: 'bot'; agent: string; text: string; roundOf?: string }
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

/** The frames of the task at hand: the last one that was not called, and those that it called. */
export function currentTask(stack: Frame[]): Frame[] {
  const start = stack.findLastIndex(({ entry }) => entry !== 'called');
  return stack.slice(Math.max(start, 0));
}

/** What the user last said: the button's title, if it was a click. */
export function userWords({ message }: State): string {
  return message?.click ?? message?.text ?? '';
}

/** A copy to work on. Entries and footprints never change, so many of them cost next to nothing. */
export function draftOf(state: State): State {
  const stack = state.stack.map((frame) => ({ ...frame, trail: [] }));
  const draft: State = structuredClone({ ...state, stack, transcript: [] });
  draft.transcript = state.transcript.slice();
  for (const [at, frame] of draft.stack.entries())
    frame.trail = state.stack[at]?.trail.slice() ?? [];
  return draft;
}
