import { quote, type Report } from '../../diagnostics/report.ts';
import type { CompiledBot } from '../../program/bot.ts';
import {
  sessionParametersOf,
  type Guardrail,
  type SessionValue,
  type Trust,
  REDACT_KINDS,
} from '../../program/trust.ts';
import type { BotScope } from '../scope.ts';
import { reportMissingTool } from '../tools/toolbox.ts';
import { readType } from '../types/read.ts';
import {
  booleanOf,
  entriesOf,
  field,
  stringsOf,
  textsOf,
  type Node,
  type Scalar,
} from '../yaml/node.ts';
import { compilePolicies } from './guards.ts';

/* The top-level `session`, `policies`, `redact` and `guardrails`. */

export function readSession(node: Node | undefined, report: Report): Map<string, SessionValue> {
  const values = entriesOf(node).map(({ key: { text: name, span }, value }): SessionValue => {
    if (!/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) || name === '__proto__') {
      const message = `${quote(name)} can't be the name of a session value`;
      const remedy = 'use letters, digits and "_", as in the name of a parameter';
      report.error({ code: 'wrong-value', message, span, remedy });
    }
    const schema = readType(value, report, 'identity');
    // A flag, a tier or a counter changes while the customer stays the same.
    const isAttribute = schema.type === 'boolean' || 'enum' in schema || 'default' in schema;
    return { name, schema, isIdentity: booleanOf(field(value, 'identity')) ?? !isAttribute, span };
  });
  return new Map(values.map((value) => [value.name, value]));
}

export function compileTrust(
  settings: Node,
  agents: CompiledBot['agents'],
  scope: BotScope,
): Trust {
  const kinds = stringsOf(field(settings, 'redact')).map((kind) => kind.toLowerCase());
  const guardrailsFor = (side: string): Guardrail[] =>
    textsOf(field(field(settings, 'guardrails'), side)).flatMap(
      (name) => guardrailNamed(name, agents, scope) ?? [],
    );
  const trust: Trust = {
    session: scope.session,
    policies: compilePolicies(field(settings, 'policies'), scope),
    redact: REDACT_KINDS.filter((kind) => kinds.includes(kind)),
    guardrails: { input: guardrailsFor('input'), output: guardrailsFor('output') },
  };
  reportUnconfirmable(trust, agents, scope);
  return trust;
}

function guardrailNamed(
  written: Scalar,
  agents: CompiledBot['agents'],
  scope: BotScope,
): Guardrail | undefined {
  const { text: name, span } = written;
  const unfit = (message: string, remedy: string): undefined =>
    void scope.report.error({ code: 'bad-guardrail', message, span, remedy });
  const agent = agents.get(name);
  if (agent) {
    const type = agent.type === 'llm' && agent.returns?.type;
    if (agent.type !== 'llm' || (type !== 'boolean' && type !== 'object')) {
      return unfit(
        `${quote(name)} is not an llm agent that returns a verdict`,
        'give it "returns: boolean", where true passes the text, or an object with "block", "reply" and "text"',
      );
    }
    if (agent.uses.length > 0 || agent.program.length > 1 || agent.args.length > 1 || agent.guard) {
      return unfit(
        `${quote(name)} is a guardrail, so it is one model call about one text`,
        'remove its "uses", "steps" and "requires", and keep one arg at most',
      );
    }
    return { kind: 'agent', name, span };
  }

  const tool = scope.toolbox.tools.get(name);
  if (!tool) {
    const message = `${quote(name)} is not a tool or an agent of this bot`;
    if (scope.toolbox.isComplete) {
      reportMissingTool(scope, written, { code: 'unknown-tool', message }, [...agents.keys()]);
    }
    return undefined;
  }
  const bound = sessionParametersOf(scope, tool);
  const [first, ...others] = tool.parameters.filter((each) => !bound.includes(each.name));
  if ((!first && !tool.takesMore) || others.some(({ required }) => required)) {
    return unfit(
      `${quote(name)} is a guardrail, so it must take one text`,
      'give it one parameter for the text, and name any others as session values',
    );
  }
  // A turn that is taken over after a crash must be free to ask it again.
  if (!tool.once) tool.readonly = true;
  return { kind: 'tool', name, span };
}

/** A script agent and a guardrail run their tool with no one to ask. */
function reportUnconfirmable(
  { policies, guardrails }: Trust,
  agents: CompiledBot['agents'],
  { report, toolbox }: BotScope,
): void {
  const scripts = [...agents.values()].filter((agent) => agent.type === 'script');
  const judges = [...guardrails.input, ...guardrails.output].filter(({ kind }) => kind === 'tool');
  const unconfirmable = [
    ...scripts
      .map(({ run, span }) => ({ name: run, span }))
      .filter(({ name }) => policies.get(name)?.confirm),
    ...judges.filter(({ name }) => policies.get(name)?.confirm ?? toolbox.tools.get(name)?.confirm),
  ];
  for (const { name, span } of unconfirmable) {
    report.error({
      code: 'misplaced-key',
      message: `${quote(name)} must be confirmed before each call, which can't be asked for here`,
      span,
      remedy: 'call it from a flow, or remove its confirmation',
    });
  }
}
