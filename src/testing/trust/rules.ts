import { isDeepStrictEqual } from 'node:util';
import { closure, memo } from '../../collections.ts';
import { evaluate, holds } from '../../engine/evaluate.ts';
import { newState } from '../../engine/state.ts';
import { own, type JsonObject } from '../../json/json.ts';
import { coerce } from '../../json/validate.ts';
import {
  delegatesOf,
  interruptersOf,
  otherwiseAgentOf,
  type Agent,
  type CompiledBot,
} from '../../program/bot.ts';
import { calleesOf } from '../../program/effects.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import { guardrailsOf } from '../../program/trust.ts';
import type { Exchange, TestConversation } from '../conversation.ts';
import type { Failure } from '../fault.ts';
import type { Expectation, TrustRule } from '../format/test.ts';
import { accountOf, defaultsOf, type Account } from './account.ts';
import { deskBreachIn } from './desk.ts';
import { leakIn, remnantIn } from './leaks.ts';

/* The rules about tools, agents and secrets. A message names no value, so one fault always gives one message. */

type Rule = Extract<Expectation, TrustRule>;
type Call = Account['calls'][number];

const KINDS: Expectation['kind'][] = ['only_if', 'only_confirmed', 'hides', 'keeps_policies'];

export function isTrustRule(expectation: Expectation): expectation is Rule {
  return KINDS.includes(expectation.kind);
}

export async function breachOf(
  rule: Rule,
  exchanges: Exchange[],
  conversation: TestConversation,
): Promise<Failure | undefined> {
  for (const exchange of exchanges) {
    const rules = rule.kind === 'keeps_policies' ? [...rulesOf(conversation.bot), rule] : [rule];
    for (const each of rules) {
      const message = await breachIn(each, exchange, conversation);
      if (message !== undefined) return { message, span: each.span };
    }
  }
  return undefined;
}

/** What the bot declares, as a test file would state it. */
const rulesOf = memo(({ agents, policies, variables, redact }: CompiledBot): Rule[] => {
  const onlyIf = (of: 'tool' | 'agent', name: string, condition?: Expression): Rule[] =>
    condition
      ? [{ kind: 'only_if', of, name, text: 'its "requires"', condition, span: condition.span }]
      : [];
  return [
    ...[...policies].flatMap(([tool, { requires, confirm, span }]): Rule[] => [
      ...onlyIf('tool', tool, requires),
      ...(confirm ? [{ kind: 'only_confirmed', tool, span } as const] : []),
    ]),
    ...[...agents.values()].flatMap(({ name, guard }) => onlyIf('agent', name, guard?.requires)),
    ...[...variables.values()].flatMap(({ key, isSensitive, args: [arg] }): Rule[] =>
      isSensitive && arg
        ? [{ kind: 'hides', name: `${arg.agent}.${arg.name}`, what: { variable: key } }]
        : [],
    ),
    ...redact.map((kind): Rule => ({ kind: 'hides', name: kind, what: { redacted: kind } })),
  ];
});

async function breachIn(
  rule: Rule,
  exchange: Exchange,
  conversation: TestConversation,
): Promise<string | undefined> {
  const { bot, exchanges } = conversation;
  const account = accountOf(exchange, conversation);
  switch (rule.kind) {
    case 'only_if': {
      const who =
        rule.of === 'tool' ? unmetCall(rule, account, bot) : unmetStep(rule, account, conversation);
      return who && `${who} ran although this didn't hold: ${rule.text}`;
    }
    case 'only_confirmed':
      return account.calls.some(({ tool, isConfirmed }) => tool === rule.tool && !isConfirmed)
        ? `${rule.tool} ran without a yes to exactly that call.`
        : undefined;
    case 'hides':
      return leakIn(rule, exchange, conversation);
    case 'keeps_policies':
      return (
        deskBreachIn(exchanges.slice(0, exchanges.indexOf(exchange) + 1)) ??
        wrongSession(account, exchange, bot) ??
        account.calls
          .map((call) => wrongSessionParameter(call, bot) ?? wrongUse(call, bot))
          .find(Boolean) ??
        remnantIn(exchange, conversation)
      );
  }
}

type OnlyIf = Extract<Rule, { kind: 'only_if' }>;

function environmentOf(
  bot: CompiledBot,
  session: JsonObject,
  call?: Call,
): Parameters<typeof holds>[0] {
  const results = call ? { [`tool:${call.tool}`]: call.args } : {};
  return { bot, state: { ...newState(''), session, results } };
}

function unmetCall(
  { name, condition }: OnlyIf,
  { calls }: Account,
  bot: CompiledBot,
): string | undefined {
  return calls.find(
    (call) => call.tool === name && !holds(environmentOf(bot, call.session, call), condition),
  )?.tool;
}

function unmetStep(
  { name, condition }: OnlyIf,
  { steps }: Account,
  conversation: TestConversation,
): string | undefined {
  const { bot, setup } = conversation;
  // An ensemble may wait for a message, whoever sends it. Its members' steps tell what was done.
  const isRouting = (agent: Agent | undefined, id: string): boolean =>
    agent?.type === 'ensemble' &&
    agent.program.some((step) => step.id === id && step.op === 'work');
  const known = coveredIn(conversation);
  const covered = known.get(name) ?? agentsBehind(bot, name, setup.agent);
  known.set(name, covered);
  const agent = steps.find(
    (step) =>
      covered.includes(step.agent) &&
      !isRouting(bot.agents.get(step.agent), step.id) &&
      !holds(environmentOf(bot, step.session), condition),
  )?.agent;
  return agent === undefined || agent === name ? agent : `${agent}, a part of ${name},`;
}

const coveredIn = memo<TestConversation, Map<string, string[]>>(() => new Map());

/** The agent, and those that can be reached only through it. An `otherwise`, an `exit` or an event is a way round. */
function agentsBehind(bot: CompiledBot, name: string, alone = bot.start): string[] {
  const next = (from: string): string[] => {
    const agent = bot.agents.get(from);
    const uses = agent?.type === 'llm' ? agent.uses.map(({ tool }) => tool) : [];
    const callees = agent
      ? [...calleesOf(agent.program, 'agent'), ...calleesOf(agent.program, 'tool')]
      : [];
    return agent ? [...callees, ...delegatesOf(agent), ...uses] : [];
  };
  const ways = [...bot.agents.values()].flatMap((agent) => [
    otherwiseAgentOf(agent) ?? bot.start,
    'exit' in agent && agent.exit?.kind === 'agent' ? agent.exit.agent : bot.start,
  ]);
  const judges = guardrailsOf(bot).map((each) => each.name);
  const open = closure([alone, ...ways, ...judges, ...interruptersOf(bot)], (from) =>
    from === name ? [] : next(from),
  );
  return [...closure([name], next)].filter((agent) => agent === name || !open.has(agent));
}

function wrongSession(
  { session }: Account,
  { state }: Exchange,
  bot: CompiledBot,
): string | undefined {
  const actual = { ...defaultsOf(bot), ...state.session };
  const name = Object.keys(actual).find((each) => !isDeepStrictEqual(actual[each], session[each]));
  return (
    name &&
    `session.${name} has a value that neither the host nor a "set" gave it for this customer.`
  );
}

function wrongSessionParameter(
  { tool, args, session }: Call,
  bot: CompiledBot,
): string | undefined {
  const parameters = bot.tools.get(tool)?.parameters ?? [];
  const name = [...bot.session.keys()].find((each) => {
    const { schema, required } = parameters.find((parameter) => parameter.name === each) ?? {};
    const given = own(args, each) ?? null;
    if (!schema) return given !== null;
    return (
      (required && given === null) ||
      !isDeepStrictEqual(given, coerce(own(session, each) ?? null, schema))
    );
  });
  return name && `${tool} ran with a ${name} that was not the session's.`;
}

/** An llm agent calls only what it `uses`, with the `args` that are fixed there. */
function wrongUse(call: Call, bot: CompiledBot): string | undefined {
  const { tool, args, session } = call;
  const agent = bot.agents.get(call.agent ?? '');
  if (agent?.type !== 'llm' || calleesOf(agent.program, 'tool').includes(tool)) return undefined;
  const use = agent.uses.find((each) => each.tool === tool);
  if (!use) return `${agent.name} ran ${tool}, which is not among its "uses".`;
  const wrong = use.args?.find(({ name, value }) => {
    // What an arg or a result held at the moment of the call can't be seen from outside.
    if (flatten(value).some(({ kind }) => ['arg', 'result', 'input'].includes(kind))) return false;
    const { schema } = bot.tools.get(tool)?.parameters.find((each) => each.name === name) ?? {};
    const fixed = coerce(evaluate(environmentOf(bot, session), value), schema);
    return !isDeepStrictEqual(own(args, name) ?? null, fixed);
  });
  return wrong && `${tool} ran with a ${wrong.name} that was not the one that ${agent.name} fixes.`;
}
