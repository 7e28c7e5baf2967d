import { z } from 'zod';
import { REDACT_KINDS } from '../../program/trust.ts';
import { COMPARATORS, type Condition } from '../trust/conditions.ts';
import { PARTIES } from '../trust/inflow.ts';
import { SINK_KINDS } from '../trust/secrets.ts';

/*
 * An audit, as users commit it. It holds no line numbers or replies, so it changes only when what the
 * bot can do changes. Fields may be added as optional, and any other change takes a new version.
 */

export const AUDIT_VERSION = 1;

/** From the weakest. `without arguments`: the question hides the arguments that it leaves out. */
export const CONFIRMATIONS = ['no', 'without arguments', 'yes'] as const;

const names = z.array(z.string());
const parties = z.array(z.enum(PARTIES));

const condition: z.ZodType<Condition> = z.lazy(() =>
  z.union([
    z.strictObject({ all: z.array(condition) }),
    z.strictObject({ any: z.array(condition) }),
    z.strictObject({ not: condition }),
    z.strictObject({
      subject: z.string(),
      operator: z.enum(COMPARATORS).optional(),
      value: z.json().optional(),
    }),
  ]),
);

/** The value that a step gives, where it is a constant and no key. */
const fixed = z.json().optional();

const writer = z.object({
  agent: z.string(),
  value: z.string(),
  fixed,
  from: parties,
  when: condition,
});

/** `does` is in words, as in `calls verify(pin: main.pin)`. `when` has its own agent's tests. */
const source = z.object({ agent: z.string(), does: z.string(), fixed, when: condition });

const argument = z.object({
  name: z.string(),
  from: parties,
  session: z.string().optional(),
  /** As the author wrote it, where no user or model can choose it. */
  value: z.string().optional(),
  /** The range of a number, by its arg's type. */
  within: condition.optional(),
});

const caller = z.object({
  agent: z.string(),
  by: z.enum(['step', 'script', 'guardrail', 'model']),
  when: condition,
  confirmed: z.enum(CONFIRMATIONS),
  /** `*` stands for any parameter that is not listed. */
  arguments: z.array(argument),
});

const tool = z.object({
  name: z.string(),
  kind: z.enum(['file', 'built-in', 'host', 'mcp', 'agent']),
  /** For an MCP tool: `SERVER/NAME`. Its signature is unknown. */
  remote: z.string().optional(),
  mark: z.enum(['readonly', 'once']).optional(),
  requires: condition,
  callers: z.array(caller),
});

/**
 * `name` is the event, or the agent that is started. A `schedule` has the `agent` whose step it is.
 * `start` is the ordinary way, and is listed only beside another.
 */
const trigger = z.object({
  by: z.enum(['event', 'schedule', 'escalation', 'start']),
  name: z.string(),
  agent: z.string().optional(),
  when: condition,
});

export const auditFormat = z.object({
  version: z.literal(AUDIT_VERSION),
  bot: z.string(),
  session: z.array(
    z.object({
      name: z.string(),
      type: z.record(z.string(), z.json()),
      identity: z.boolean(),
      writers: z.array(writer),
    }),
  ),
  agents: z.array(
    z.object({
      name: z.string(),
      args: names,
      requires: condition.optional(),
      /** The agent that runs first. */
      otherwise: z.string().optional(),
      /** What holds on every way to it, its own `requires` included. */
      when: condition,
      /** What can start it, or end its `wait`, whatever else the bot is doing. */
      triggers: z.array(trigger).optional(),
    }),
  ),
  tools: z.array(tool),
  /** The args and results behind the conditions and values above, and the steps that give them. */
  reliesOn: z.array(z.object({ name: z.string(), from: parties, sources: z.array(source) })),
  sensitive: z.array(
    z.object({
      /** The args that share the value, each as `agent.arg`. */
      args: names,
      from: parties,
      goesTo: z.array(z.object({ kind: z.enum(SINK_KINDS), place: z.string() })),
    }),
  ),
  redact: z.array(z.enum(REDACT_KINDS)),
  guardrails: z.object({ input: names, output: names }),
  sandbox: z.object({
    net: z.boolean(),
    read: names,
    write: names,
    env: names,
    run: names,
    trustedCommands: names,
    limits: z.object({ seconds: z.number(), memoryMb: z.number(), outputKb: z.number() }),
    /** `fingerprint` stands for the whole address with its headers or variables, but for keys. */
    mcp: z.array(z.object({ name: z.string(), address: z.string(), fingerprint: z.string() })),
  }),
  notProved: names,
});

export type Audit = z.infer<typeof auditFormat>;
export type AuditedTool = z.infer<typeof tool>;
export type Caller = z.infer<typeof caller>;
export type Trigger = z.infer<typeof trigger>;
export type Source = z.infer<typeof source>;
