import type { JsonObject } from '../json/json.ts';
import type { PhraseName } from '../language/phrases.ts';

/** How a tool, an agent or a subflow ended. */
export interface Ending {
  status: 'success' | 'error' | 'cancelled';
  message: string;
  /** What else can be read from it afterwards. */
  fields?: JsonObject;
  /** What the user is told if no step handles the failure. */
  apology?: PhraseName;
}
