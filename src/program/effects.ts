import type { Agent, Use } from './bot.ts';
import { flatten, type Expression, type ResultKey } from './expression.ts';
import type { Argument, Choices, Instruction } from './instruction.ts';

/**
 * What one instruction reads, writes, calls, waits for and leads to. Code that analyses a program
 * asks here and not for `op`, so it handles a new kind of instruction without an edit.
 */
export interface Effects {
  /** Every expression that it evaluates, in the order written. */
  expressions: Expression[];
  /** The expression among those that it tests, as `if` and `until` do. */
  condition?: Expression;
  /** The expressions among those that it shows as buttons. */
  buttons: Expression[];
  /** The variable that it asks the user for. */
  asks?: string;
  /** The only answers that it accepts. */
  choices?: Choices;
  /** The user may skip the question, which leaves that variable `None`. */
  isOptional?: boolean;
  /** The variables that it writes itself. A call also writes its `args` and its `result`. */
  writes: VariableWrite[];
  sessionWrites?: Argument[];
  call?: CallEffect;
  /** The event that it schedules, and what its handler will be given. */
  schedules?: { event: string; args: Argument[] };
  /** What it waits for itself. A call may also wait, for a confirmation or inside its callee. */
  wait?: WaitEffect;
  /** Whether the agent can end here: it returns, its call or loop fails, or the user gives up. */
  canEnd: boolean;
  /** It has two outcomes, which `step` events report as `taken`. */
  isDecision: boolean;
  /** Indexes into the program. `'next'` is the instruction after this one. */
  leadsTo: (number | 'next')[];
}

export type VariableWrite = { variable: string } & (
  | { kind: 'value'; value: Expression }
  /** Each item of a list in turn. */
  | { kind: 'item'; list: Expression }
  /** The list of what a loop has collected. */
  | { kind: 'collected' }
);

export type CallEffect = {
  name: string;
  args: Argument[];
  result: ResultKey;
  /** A later step handles its failure. */
  tested: boolean;
} & (
  | { kind: 'tool'; confirm?: Expression }
  | { kind: 'agent' }
  | { kind: 'subflow'; start: number }
  /** It waits for a person of that queue, or for that event, whose handler's args it then writes. */
  | { kind: 'person' | 'event'; hasTimeLimit: boolean }
);

export interface WaitEffect {
  for: 'message' | 'person' | 'event';
  /** False if it can go on without one, as `ask` does when its arg has a value. */
  always: boolean;
  /** It leaves the message unread, for the agent's own work that follows. */
  leavesMessage: boolean;
}

const MAY_WAIT: WaitEffect = { for: 'message', always: false, leavesMessage: false };

export function effectsOf(instruction: Instruction): Effects {
  switch (instruction.op) {
    case 'say': {
      const { text, buttons } = instruction;
      return effects({ expressions: [text, ...buttons], buttons, canEnd: false });
    }
    case 'wait': {
      const { leavesMessage } = instruction;
      return effects({ wait: { for: 'message', always: true, leavesMessage } });
    }
    case 'ask': {
      const { variable, text, buttons, choices, until, retry, optional } = instruction;
      return effects({
        expressions: present(text, ...buttons, choices?.from, until, retry),
        condition: until,
        buttons,
        asks: variable,
        choices,
        isOptional: optional,
        wait: MAY_WAIT,
        isDecision: until !== undefined,
      });
    }
    case 'branch': {
      const { condition, otherwise } = instruction;
      return effects({
        expressions: [condition],
        condition,
        canEnd: false,
        isDecision: true,
        leadsTo: ['next', otherwise],
      });
    }
    case 'jump': {
      const { to, tries } = instruction;
      const isDecision = tries !== undefined;
      return effects({ canEnd: false, isDecision, leadsTo: isDecision ? [to, 'next'] : [to] });
    }
    case 'set': {
      const { variable, value } = instruction;
      return effects({
        expressions: [value],
        writes: [{ kind: 'value', variable, value }],
        canEnd: false,
      });
    }
    case 'setSession': {
      const { values } = instruction;
      return effects({ expressions: valuesOf(values), sessionWrites: values, canEnd: false });
    }
    case 'callTool': {
      const { tool, args, result, tested, confirm, infer } = instruction;
      return effects({
        expressions: present(...valuesOf(args), confirm, infer?.purpose),
        call: { kind: 'tool', name: tool, args, result, tested, confirm },
      });
    }
    case 'callAgent': {
      const { agent, args, result, tested } = instruction;
      return effects({
        expressions: valuesOf(args),
        call: { kind: 'agent', name: agent, args, result, tested },
      });
    }
    case 'callSubflow': {
      const { subflow, to, args, result, tested } = instruction;
      return effects({
        expressions: valuesOf(args),
        call: { kind: 'subflow', name: subflow, args, result, tested, start: to },
        leadsTo: [to, 'next'],
      });
    }
    case 'escalate': {
      const { queue: name, within, result, tested } = instruction;
      return effects({
        expressions: present(within),
        call: { kind: 'person', name, args: [], result, tested, hasTimeLimit: !!within },
        wait: { for: 'person', always: true, leavesMessage: false },
      });
    }
    case 'awaitEvent': {
      const { event: name, args, within, result, tested } = instruction;
      return effects({
        expressions: present(...valuesOf(args), within),
        call: { kind: 'event', name, args: [], result, tested, hasTimeLimit: !!within },
        wait: { for: 'event', always: true, leavesMessage: false },
      });
    }
    case 'schedule': {
      const { event, args, after, at, before } = instruction;
      const expressions = present(...valuesOf(args), after, at, before);
      return effects({ expressions, schedules: { event, args } });
    }
    case 'unschedule':
      return effects({ expressions: valuesOf(instruction.args), canEnd: false });
    case 'each': {
      const { items, variable, into, end } = instruction;
      const writes: VariableWrite[] = [{ kind: 'item', variable, list: items }];
      if (into !== undefined) writes.push({ kind: 'collected', variable: into });
      return effects({ expressions: [items], writes, leadsTo: ['next', end + 1] });
    }
    case 'nextItem': {
      const { collect, start } = instruction;
      return effects({ expressions: present(collect), leadsTo: [start + 1, 'next'] });
    }
    case 'return':
      return effects({ expressions: present(instruction.message), leadsTo: [] });
    case 'work':
      // The rest depends on the agent: see `workOf`.
      return effects({ wait: MAY_WAIT, leadsTo: [] });
  }
}

function effects(given: Partial<Effects>): Effects {
  return {
    expressions: [],
    buttons: [],
    writes: [],
    canEnd: true,
    isDecision: false,
    leadsTo: ['next'],
    ...given,
  };
}

function present(...expressions: (Expression | undefined)[]): Expression[] {
  return expressions.filter((each) => each !== undefined);
}

function valuesOf(args: Argument[]): Expression[] {
  return args.map(({ value }) => value);
}

/** What an agent's `work` instruction does. */
export interface AgentWork {
  /** The prompt that it evaluates. */
  prompt?: Expression;
  /** The tools that it may call. An agent that is used as a tool is among them. */
  uses: Pick<Use, 'tool' | 'confirm' | 'args'>[];
  /** The kb agents whose passages it is given. */
  knowledge: string[];
  /** The variables that its model may write. */
  fills: string[];
  /** It runs again for each message, until the agent ends. */
  repeats: boolean;
}

export function workOf(agent: Agent): AgentWork {
  const none: AgentWork = { uses: [], knowledge: [], fills: [], repeats: false };
  switch (agent.type) {
    case 'llm': {
      const { prompt, uses, knowledge, args } = agent;
      return {
        prompt,
        uses,
        knowledge,
        fills: args.map(({ variable }) => variable),
        repeats: true,
      };
    }
    case 'ensemble':
      return { ...none, repeats: true };
    case 'script':
      return { ...none, uses: [{ tool: agent.run }] };
    case 'kb':
    case 'flow':
      return none;
  }
}

/** Where control can go next within the program. A call counts as coming back. */
export function successorsOf(instruction: Instruction, index: number): number[] {
  return effectsOf(instruction).leadsTo.map((to) => (to === 'next' ? index + 1 : to));
}

/** Every part of every expression that an instruction evaluates, in the order written. */
export function partsOf(instruction: Instruction): Expression[] {
  return effectsOf(instruction).expressions.flatMap(flatten);
}

/** The variables that an instruction's expressions read, once for each read. */
export function variablesReadBy(instruction: Instruction): string[] {
  return effectsOf(instruction).expressions.flatMap(variablesIn);
}

export function variablesIn(expression: Expression): string[] {
  return flatten(expression).flatMap((part) => (part.kind === 'arg' ? part.variable : []));
}

/** The names of the tools, agents or subflows that these instructions call, once for each call. */
export function calleesOf(instructions: Instruction[], kind: CallEffect['kind']): string[] {
  return instructions.flatMap((instruction) => {
    const { call } = effectsOf(instruction);
    return call?.kind === kind ? call.name : [];
  });
}

export function hasWrittenSteps({ program }: Agent): boolean {
  return program.some(({ implied }) => !implied);
}

/** Whether a step that the author wrote waits for a message. The agent's own work does not count. */
export function hasStepThatListens({ program }: Agent): boolean {
  return program.some((step) => !step.implied && effectsOf(step).wait?.for === 'message');
}

/** The variables that these instructions give the value of an expression, as `set` does. */
export function variablesSetBy(instructions: Instruction[]): string[] {
  return instructions.flatMap((instruction) =>
    effectsOf(instruction).writes.flatMap(({ kind, variable }) =>
      kind === 'value' ? variable : [],
    ),
  );
}
