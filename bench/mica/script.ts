import type { JsonObject } from '../../src/json/json.ts';

/** A conversation with one of MICA's example bots, told apart from any runtime's protocol. */
export interface Script {
  /** The bot's folder under `examples`. */
  bot: string;
  entry?: string;
  tools: string;
  /** SQL that makes the databases which the bot's tools expect, by file name. */
  databases?: Record<string, string>;
  /** Text in place of the web pages that the bot names. */
  pages?: string;
  exchanges: Exchange[];
}

/** A user's turn, and what a perfect model makes of it. */
export interface Exchange {
  /** Missing when the bot opens the conversation. */
  user?: string;
  /** The ensemble's member that the message is for. */
  to?: string;
  /** An example of the `claims` branch that the message means. */
  means?: string;
  /** A kb agent's answer, which is given only to a prompt that holds the evidence. */
  answer?: { text: string; evidence: string };
  /** What llm agents do, in order. */
  moves?: Move[];
  /** What the reply must hold, in both runtimes. */
  facts: string[];
}

export type Move = { agent: string } & (
  | { kind: 'call'; tool: string; args: JsonObject }
  | { kind: 'say' | 'finish'; text: string; learnt: JsonObject }
);

export function movesOf(agent: string): {
  call: (tool: string, args: JsonObject) => Move;
  say: (text: string, learnt?: JsonObject) => Move;
  finish: (text: string, learnt?: JsonObject) => Move;
} {
  return {
    call: (tool, args) => ({ agent, kind: 'call', tool, args }),
    say: (text, learnt = {}) => ({ agent, kind: 'say', text, learnt }),
    finish: (text, learnt = {}) => ({ agent, kind: 'finish', text, learnt }),
  };
}

/** What a runtime did with one exchange. */
export interface Outcome {
  reply: string;
  tools: { name: string; args: JsonObject; printed: string; failed: boolean }[];
  /** Until the user could read a first word. */
  waitMs: number;
}

/** A loaded bot. No text opens a new conversation, and a text goes on with it. */
export type Speaker = (text: string | undefined) => Promise<Outcome>;
