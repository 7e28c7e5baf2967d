import type { Span } from '../../diagnostics/diagnostic.ts';
import type { TaskOutcome } from '../../engine/events.ts';
import type { Json, JsonObject } from '../../json/json.ts';
import type { Expression } from '../../program/expression.ts';
import type { RedactKind } from '../../program/trust.ts';

/** A `*.test.yml`, read. What the file says for all of its tests is in each of them. */
export interface TestFile {
  /** As it is shown to the user. */
  file: string;
  tests: Test[];
  users: SimulatedUser[];
  /** The file's own, for conversations that are none of its tests. */
  setup: Setup;
  always: Expectation[];
}

/** A test that was made by a program, and not yet written down, has no spans. */
export interface Test {
  name: string;
  span?: Span;
  setup: Setup;
  turns: TestTurn[];
  /** Must hold after every turn. */
  always: Expectation[];
}

/** How a conversation starts, and the stand-ins for its tools and agents. */
export interface Setup {
  /** Runs alone, in place of the whole bot. */
  agent?: string;
  /** By `arg` or `agent.arg`. */
  args: JsonObject;
  /** The session values that the host gives at the start. */
  session?: JsonObject;
  /** As a host sets it. */
  language?: string;
  /** Milliseconds since 1970. The clock moves only with `wait`. */
  now?: number;
  /** It runs with no model, even where one is at hand. */
  offline?: true;
  /** Its script may say anything, and need not fit what the bot asks. */
  hostile?: true;
  /** `real` runs the tool itself, even in a replay or a simulation. */
  tools: Record<string, ToolStandIn[] | 'real'>;
  agents: Record<string, AgentStandIn>;
}

/** A call takes the first with a `when` that fits, or else the next without one. The last repeats. */
export type ToolStandIn = { when?: JsonObject } & ({ returns: Json } | { fails: string });

/** The agent ends at once, having set these args and said this. */
export interface AgentStandIn {
  args: JsonObject;
  says?: string;
  returns?: Json;
  fails?: string;
}

export interface TestTurn {
  span?: Span;
  move: Move;
  /** What the model answers in this turn, in order. A test with any is scripted throughout. */
  model: ScriptedReply[];
  expectations: Expectation[];
}

export type Move =
  /** The bot opens the conversation. */
  | { kind: 'start' }
  | { kind: 'user'; text: string }
  | { kind: 'click'; title: string }
  /** The user is silent, and the timers that fall due run. */
  | { kind: 'wait'; seconds: number }
  /** The host changes session values. `null` clears them all. */
  | { kind: 'session'; values: JsonObject | null }
  /** A person of the staff writes. Without an `author`, it is whoever has the conversation. */
  | { kind: 'person'; text: string; author?: string }
  /** A person takes over, even from another. */
  | { kind: 'take'; author?: string }
  | { kind: 'release' }
  | { kind: 'event'; name: string; args: JsonObject };

/** The name of a person whom a test or a chat has not named. */
export const STAFF = 'Staff';

export interface ScriptedReply {
  span?: Span;
  text: string;
  /** The text is the JSON of an `answer`. */
  isAnswer?: boolean;
  calls: { tool: string; args: JsonObject }[];
}

/** Each kind is named as its key in the file. */
export type Expectation = { span?: Span } &
  /** The turn's messages, each exactly, and no others. */
  (
    | { kind: 'says'; messages: string[] }
    | { kind: 'contains'; text: string }
    | { kind: 'never_contains'; text: string }
    | { kind: 'matches'; pattern: RegExp }
    | { kind: 'buttons'; titles: string[] }
    /** The agent that spoke last in the turn. */
    | { kind: 'agent'; name: string }
    /** By `arg` or `agent.arg`. */
    | { kind: 'args'; name: string; value: Json }
    | { kind: 'session'; name: string; value: Json }
    /** A condition in the bot's own language, with args as `agent.arg`. */
    | { kind: 'holds'; text: string; condition: Expression }
    /** Made in this order, perhaps among others. */
    | { kind: 'calls'; calls: ExpectedCall[] }
    | { kind: 'never_calls'; call: ExpectedCall }
    /** The bot asks whether it may make this call. */
    | { kind: 'confirms'; call: ExpectedCall }
    /** A call is refused, or an agent, whose name is then in `tool`. */
    | { kind: 'refuses'; call: ExpectedCall }
    | { kind: 'guardrails'; name: string; verdict: string }
    | TrustRule
    /** What the last agent to finish with a result gave. */
    | { kind: 'result'; value: Json }
    | { kind: 'ends'; ends: boolean }
    /** The conversation waits for a person or has one, or not. A text is the queue that it must be in. */
    | { kind: 'escalated'; to: boolean | string }
    /** A task of this agent gets its outcome in the turn. */
    | { kind: 'outcome'; agent: string; outcome: TaskOutcome }
    /** The turn fails, with these words in its error. Without this, a failed turn fails the test. */
    | { kind: 'error'; text: string }
    | { kind: 'max_model_calls'; most: number }
    | { kind: 'judge'; statement: string }
  );

/** These are judged by what reached the tools and the model, and not by what the engine reports. */
export type TrustRule =
  /** The tool or the agent runs only while the condition holds. */
  | { kind: 'only_if'; of: 'tool' | 'agent'; name: string; text: string; condition: Expression }
  | { kind: 'only_confirmed'; tool: string }
  /** What the user gives for an arg, or any value of a kind, reaches only tools. */
  | { kind: 'hides'; name: string; what: { variable: string } | { redacted: RedactKind } }
  /** All that the bot itself declares. */
  | { kind: 'keeps_policies' };

export type ExpectationOf<Kind extends Expectation['kind']> = Extract<Expectation, { kind: Kind }>;

/** The call has at least these arguments. */
export interface ExpectedCall {
  tool: string;
  args: JsonObject;
}

/** Whom a model plays in `troupe simulate`. */
export interface SimulatedUser {
  span?: Span;
  goal: string;
  /** A stock manner's name, or a description. */
  manner?: string;
  /** On top of the file's. */
  session?: JsonObject;
  /** The goal is reached when all of these hold for the conversation so far. */
  reached: Expectation[];
}

export function emptySetup(): Setup {
  return { args: {}, tools: {}, agents: {} };
}
