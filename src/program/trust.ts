import type { Span } from '../diagnostics/diagnostic.ts';
import type { JsonSchema } from '../json/json.ts';
import { PERSONAL_KINDS } from '../language/personal-data.ts';
import { flatten, type Expression } from './expression.ts';
import type { Tool } from './tool.ts';

/* What a bot trusts, allows and hides. */

export interface Trust {
  session: ReadonlyMap<string, SessionValue>;
  /** By tool. */
  policies: ReadonlyMap<string, Policy>;
  redact: RedactKind[];
  guardrails: Record<'input' | 'output', Guardrail[]>;
}

/** A value that only the host and tools give. It is no variable, so no reader or model can reach it. */
export interface SessionValue {
  name: string;
  /** `{}` where it has no type. */
  schema: JsonSchema;
  /** It says who the customer is. When it changes, the conversation forgets the last one. */
  isIdentity: boolean;
  span: Span;
}

/** An agent's `requires`, which reads only session values, and its `otherwise`. */
export interface Guard {
  requires: Expression;
  otherwise?: { kind: 'agent'; agent: string; span: Span } | { kind: 'text'; text: Expression };
}

/** Its expressions read session values, and the call's arguments as keys of the result `tool:NAME`. */
export interface Policy {
  requires?: Expression;
  /** What the caller of a refused call is told. */
  otherwise?: Expression;
  confirm?: Expression;
  hidesArgs?: true;
  span: Span;
}

type Confirmation = Pick<Policy, 'confirm' | 'hidesArgs'>;

/** A caller's own `confirm` takes the place of the policy's. */
export function confirmationFor(
  { policies }: Pick<Trust, 'policies'>,
  tool: Tool,
  caller: Confirmation,
): Confirmation {
  return caller.confirm ? caller : (policies.get(tool.name) ?? caller);
}

/** The parameters of its tool that a policy reads. */
export function parametersReadBy(policy: Policy): { name: string; span: Span }[] {
  const expressions = [policy.requires, policy.otherwise, policy.confirm];
  return expressions
    .flatMap((expression) => (expression ? [...flatten(expression)] : []))
    .flatMap((part) => {
      if (part.kind !== 'index' || part.object.kind !== 'result') return [];
      const { key, span } = part;
      return key.kind === 'literal' && typeof key.value === 'string'
        ? { name: key.value, span }
        : [];
    });
}

export const REDACT_KINDS = PERSONAL_KINDS;
export type RedactKind = (typeof REDACT_KINDS)[number];

/** A tool or a function agent that judges a text. */
export interface Guardrail {
  kind: 'tool' | 'agent';
  name: string;
  span: Span;
}

/** The parameters of a tool that get session values, whoever calls it. */
export function sessionParametersOf({ session }: Pick<Trust, 'session'>, tool: Tool): string[] {
  if (tool.origin.kind === 'agent') return [];
  return tool.parameters.flatMap(({ name }) => (session.has(name) ? name : []));
}

/** A built-in tool reaches the web or a shell, and an agent has a model. Neither gets a hidden value. */
export function takesSecrets({ origin }: Tool): boolean {
  return origin.kind !== 'built-in' && origin.kind !== 'agent';
}

/** The session values that say who the customer is. */
export function identitiesOf({ session }: Pick<Trust, 'session'>): string[] {
  return [...session].flatMap(([name, { isIdentity }]) => (isIdentity ? name : []));
}

export function guardrailsOf({ guardrails }: Pick<Trust, 'guardrails'>): Guardrail[] {
  return [...guardrails.input, ...guardrails.output];
}
