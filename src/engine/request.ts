import type { JsonObject } from '../json/json.ts';
import type { Citations } from './ports.ts';

/** Something that the user asked for, and the member that is to do it. */
export interface TaskRequest {
  /** The ensemble that takes it, any nested ones, and last the member. */
  path: string[];
  text: string;
  /** Missing when the message has not been read for this member yet. */
  extracted?: Extracted;
  /** A kb agent's answer, when routing has found it already, and the FAQ question that it is for. */
  answer?: { text: string; question?: string } & Citations;
  /** It waits for an ensemble's steps to end, and the user need not be told so again. */
  isHeld?: true;
}

/** What was extracted from a message for a flow. */
export interface Extracted {
  /** By variable, in the user's words or as values. `None` clears a value. */
  args: JsonObject;
  claims: Record<string, boolean>;
  /** The user meant to change something said before. */
  corrects?: boolean;
  /** A variable whose choice stood among words that nothing explains. It is offered, and not taken. */
  unsure?: string;
}
