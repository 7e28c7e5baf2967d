import type { Span } from '../diagnostics/diagnostic.ts';
import type { Expression, ResultKey } from './expression.ts';
import type { ModelChoice } from './settings.ts';

/**
 * The flat form of an agent. Control goes on to the next instruction unless one says otherwise;
 * `to` and `otherwise` are indexes into the same program. `effects.ts` says what each one does.
 */
export type Instruction = {
  /** Unique in its agent. See `step-ids.ts`. */
  id: string;
  /** Its id in a state of version 1, which counted the steps of each kind. */
  ordinal?: string;
  span: Span;
  /** The compiler added it, as it adds the jump over an `else`. The author did not write it. */
  implied?: true;
} & (
  | { op: 'say'; text: Expression; buttons: Expression[] }
  /** `user`. As the last step of an llm agent or ensemble, it leaves the message for that agent. */
  | { op: 'wait'; leavesMessage: boolean }
  /** Takes at most `tries` answers, and then the agent fails. */
  | {
      op: 'ask';
      variable: string;
      name: string;
      text?: Expression;
      buttons: Expression[];
      choices?: Choices;
      until?: Expression;
      retry?: Expression;
      tries: number;
      /** The user may skip it, which leaves the arg `None`. */
      optional?: true;
    }
  /** `hasElse`: the chain of `if` and `else if` that this belongs to ends in an `else`. */
  | { op: 'branch'; condition: Expression; otherwise: number; tries?: number; hasElse: boolean }
  /** `leavesSubflows`: it goes from a subflow to a label in `steps`, so no subflow comes back. */
  | { op: 'jump'; to: number; tries?: number; leavesSubflows: boolean }
  | { op: 'set'; variable: string; value: Expression }
  /** The session values of one `set`. They change together, since they may name a new customer. */
  | { op: 'setSession'; values: Argument[] }
  | ({
      op: 'callTool';
      tool: string;
      args: Argument[];
      confirm?: Expression;
      /** The user sees `confirm` alone, without the arguments that it leaves out. */
      hidesArgs?: true;
      infer?: Inference;
      /** A later step can read `.declined`. */
      testsDeclined?: boolean;
      /** A later step can read `.refused`. */
      testsRefused?: boolean;
    } & CallResult)
  | ({ op: 'callAgent'; agent: string; args: Argument[] } & CallResult)
  /** `nextKey`: the place of the word `next`, where the author wrote that and not `call`. */
  | ({
      op: 'callSubflow';
      subflow: string;
      to: number;
      args: Argument[];
      nextKey?: Span;
    } & CallResult)
  /** Waits for a person. It succeeds on release, and fails if no one comes `within` that time. */
  | ({ op: 'escalate'; queue: string; within?: Expression } & CallResult)
  /** `wait`. Only an event that has the values of `args` counts. */
  | ({ op: 'awaitEvent'; event: string; args: Argument[]; within?: Expression } & CallResult)
  /** The event comes `after` a duration, or else `at` a time or `before` it. */
  | {
      op: 'schedule';
      event: string;
      args: Argument[];
      after?: Expression;
      at?: Expression;
      before?: Expression;
    }
  | { op: 'unschedule'; event: string; args: Argument[] }
  /** `for`. Its steps follow, up to the `nextItem` at `end`. */
  | {
      op: 'each';
      items: Expression;
      variable: string;
      into?: string;
      concurrency: number;
      skipsFailures: boolean;
      end: number;
    }
  | { op: 'nextItem'; start: number; collect?: Expression }
  /** Ends the subflow that was called last, or else the agent. */
  | { op: 'return'; status: 'success' | 'error'; message?: Expression }
  /** Follows the steps of any agent but a flow. The agent's type says what it does. */
  | { op: 'work' }
);

export type InstructionOf<Op extends Instruction['op']> = Extract<Instruction, { op: Op }>;

/** The only values that an `ask` accepts. `title` and `value` are keys of the list's items. */
export interface Choices {
  from: Expression;
  title?: string;
  value?: string;
}

/** A model fills in the arguments that a call leaves out. Without `model`, the agent's does. */
export interface Inference {
  purpose?: Expression;
  model?: ModelChoice;
}

interface CallResult {
  result: ResultKey;
  /** A later step can read `.success` or `.error`, so the flow handles a failure itself. */
  tested: boolean;
}

/** A tool's parameter, an arg of the called agent, or (for a subflow) an arg of this agent. */
export interface Argument {
  name: string;
  value: Expression;
  span: Span;
  /** The author left it out of the call, so the caller's arg of the same name is passed. */
  implied?: true;
}
