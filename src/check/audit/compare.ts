import { listed, quote } from '../../diagnostics/report.ts';
import type { Json, JsonSchema } from '../../json/json.ts';
import { formatValue } from '../analysis/values.ts';
import {
  all,
  any,
  assuming,
  conditionAsText,
  implies,
  isAlways,
  sessionSubject,
  testsIn,
  type Condition,
} from '../trust/conditions.ts';
import { PARTIES, type Party } from '../trust/inflow.ts';
import { CONFIRMATIONS, type Audit, type AuditedTool, type Caller } from './format.ts';

/** One way in which a bot can do more than before. */
export interface Widening {
  /** A stable name, such as `new-caller`. */
  kind: string;
  message: string;
}

/** How `now` falls short of `before`, or undefined if it is as strict. */
type Weakening = (now: Condition, before: Condition, given?: Condition) => string | undefined;

const LIMIT_NAMES = { seconds: 'seconds', memoryMb: 'memory_mb', outputKb: 'output_kb' } as const;

/** In doubt it reports a change, since a reviewer can accept one, but can't see one that is left out. */
export function wideningsOf(before: Audit, now: Audit): Widening[] {
  const types = new Map<string, JsonSchema>(
    now.session.map(({ name, type }) => [sessionSubject(name), type]),
  );
  const weakening: Weakening = (condition, earlier, given = all([])) => {
    if (implies(all([given, condition]), earlier, types)) return undefined;
    const [is, was] = [conditionAsText(condition), conditionAsText(earlier)];
    return isAlways(condition) ? `no longer needs ${was}` : `needs ${is}, where it needed ${was}`;
  };
  const found = [
    ...ofSession(before, now, weakening),
    ...now.agents.flatMap(({ name, when }) => {
      const earlier = named(before.agents, name);
      const change = earlier && weakening(when, earlier.when);
      return change ? widening('weaker-condition', `the agent ${quote(name)} ${change}`) : [];
    }),
    ...now.tools.flatMap((tool) => ofTool(named(before.tools, tool.name), tool, weakening)),
    ...ofSecrets(before, now),
    ...ofSandbox(before.sandbox, now.sandbox),
  ];
  return [...new Map(found.map((each) => [each.message, each])).values()];
}

function widening(kind: string, message: string): Widening {
  return { kind, message };
}

function named<Item extends { name: string }>(items: Item[], name: string): Item | undefined {
  return items.find((item) => item.name === name);
}

/** A fixed value is trusted as much as the host's. */
function distrustOf(parties: Party[]): number {
  return Math.max(PARTIES.indexOf('host'), ...parties.map((party) => PARTIES.indexOf(party)));
}

function ofSession(before: Audit, now: Audit, weakening: Weakening): Widening[] {
  const found: Widening[] = [];
  const add = (kind: string, message: string): void => void found.push({ kind, message });
  for (const { name, identity, type } of before.session) {
    const [label, value] = [quote(sessionSubject(name)), named(now.session, name)];
    if (identity && !value?.identity) {
      add('identity-dropped', `a change of ${label} no longer makes the bot forget the customer`);
    }
    const [was, is] = [type.default ?? null, value?.type.default ?? null];
    if (value && JSON.stringify(was) !== JSON.stringify(is) && mayOpenMore(name, was, is, now)) {
      add('changed-default', `${label} starts as ${formatValue(is)}, not ${formatValue(was)}`);
    }
  }
  for (const { name, writers } of now.session) {
    for (const { agent, value, from, when } of writers) {
      const write = `${quote(agent)} sets ${quote(sessionSubject(name))} to ${value}`;
      const same = (named(before.session, name)?.writers ?? []).filter(
        (each) => each.agent === agent && each.value === value,
      );
      const change = weakening(when, any(same.map((each) => each.when)));
      const isLessTrusted = same.every((each) => distrustOf(from) > distrustOf(each.from));
      if (same.length === 0) add('new-writer', `${write}, which is new`);
      else if (isLessTrusted) add('new-writer', `${write}, which now comes from a tool`);
      else if (change) add('weaker-condition', `the step where ${write} ${change}`);
    }
  }
  return found;
}

/** Whether a session value's new default can pass a test that the old one failed, or goes to a tool. */
function mayOpenMore(
  name: string,
  was: Json,
  is: Json,
  { agents, tools, session }: Audit,
): boolean {
  const subject = sessionSubject(name);
  const callers = tools.flatMap((tool) => tool.callers);
  const conditions = [
    ...tools.map(({ requires }) => requires),
    ...[...agents, ...callers, ...session.flatMap(({ writers }) => writers)].map(
      ({ when }) => when,
    ),
  ];
  return (
    callers.some((caller) => caller.arguments.some((arg) => arg.session === name)) ||
    conditions.some(
      (condition) =>
        testsIn(condition).some(
          (test) => test.subject !== subject && test.subject.includes(subject),
        ) ||
        !implies(assuming(condition, subject, is), assuming(condition, subject, was), new Map()),
    )
  );
}

function ofTool(
  before: AuditedTool | undefined,
  tool: AuditedTool,
  weakening: Weakening,
): Widening[] {
  const name = quote(tool.name);
  if (!before) {
    const callers = [...new Set(tool.callers.map(callerName))];
    return [widening('new-tool', `${listed(callers, 'and')} can call ${name}, which is new`)];
  }
  const found: Widening[] = [];
  const [was, is] = [before.remote ?? before.kind, tool.remote ?? tool.kind];
  if (was !== is)
    found.push(widening('new-tool', `${name} is now another tool: ${is}, not ${was}`));
  if (before.mark !== undefined && before.mark !== tool.mark) {
    found.push(widening('mark-dropped', `${name} is no longer marked ${before.mark}`));
  }
  const change = weakening(tool.requires, before.requires);
  if (change) found.push(widening('weaker-condition', `the tool ${name} ${change}`));

  for (const caller of tool.callers) {
    const earlier = before.callers.filter(
      ({ agent, by }) => agent === caller.agent && (by === caller.by || by === 'model'),
    );
    // An agent may call a tool in several steps. Each must stay within one of those that it had.
    const [nearest] = earlier
      .map((each) => ofCaller(each, caller, tool, weakening))
      .sort((a, b) => a.length - b.length);
    found.push(
      ...(nearest ?? [widening('new-caller', `${callerName(caller)} can now call ${name}`)]),
    );
  }
  return found;
}

function callerName({ agent, by }: Caller): string {
  if (by === 'guardrail') return `the ${agent} guardrail`;
  return by === 'model' ? `the model of ${quote(agent)}` : quote(agent);
}

function ofCaller(
  before: Caller,
  now: Caller,
  tool: AuditedTool,
  weakening: Weakening,
): Widening[] {
  const call = `the call of ${quote(tool.name)} by ${callerName(now)}`;
  const found: Widening[] = [];
  const change = weakening(now.when, before.when, tool.requires);
  if (change) found.push(widening('weaker-condition', `${call} ${change}`));
  if (CONFIRMATIONS.indexOf(now.confirmed) < CONFIRMATIONS.indexOf(before.confirmed)) {
    const loss =
      now.confirmed === 'no' ? 'is no longer confirmed' : 'hides arguments in its question';
    found.push(widening('confirmation-dropped', `${call} ${loss}`));
  }
  const names = new Set([...now.arguments, ...before.arguments].map(({ name }) => name));
  for (const name of names) {
    const [was, is] = [before, now].map(
      ({ arguments: args }) => named(args, name) ?? named(args, '*'),
    );
    // Who writes a session value is compared by itself.
    const isWorse =
      was?.session === undefined
        ? distrustOf(is?.from ?? []) > distrustOf(was?.from ?? [])
        : is?.session !== was.session;
    if (!isWorse) continue;
    const argument = name === '*' ? 'any argument' : quote(name);
    const message = `${argument} in ${call} comes from ${sourceOf(is)}, not ${sourceOf(was)}`;
    found.push(widening('less-trusted', message));
  }
  return found;
}

function sourceOf(argument: Caller['arguments'][number] | undefined): string {
  if (!argument) return 'the tool itself';
  if (argument.session !== undefined) return sessionSubject(argument.session);
  const party = argument.from.at(-1) ?? 'host';
  return party === 'literal'
    ? 'a fixed value'
    : `${party === 'host' || party === 'user' ? 'the' : 'a'} ${party}`;
}

function ofSecrets(before: Audit, now: Audit): Widening[] {
  const labelsOf = ({ agents }: Audit): string[] =>
    agents.flatMap(({ name, args }) => args.map((arg) => `${name}.${arg}`));
  const [had, has] = [labelsOf(before), labelsOf(now)];
  const [wasHidden, isHidden] = [before, now].map(({ sensitive }) =>
    sensitive.flatMap(({ args }) => args),
  );
  const places = now.sensitive.flatMap(({ goesTo }) => goesTo.map(({ place }) => place));
  const passed = now.tools.flatMap(({ name, callers }) =>
    callers.flatMap((each) => each.arguments.map((arg) => `${quote(arg.name)} of ${quote(name)}`)),
  );
  const dropped = before.sensitive.flatMap(({ args, goesTo }) => [
    ...args.filter((arg) => has.includes(arg) && !isHidden?.includes(arg)).map(quote),
    // The arg may have been renamed too.
    ...(args.some((arg) => has.includes(arg)) ? [] : goesTo)
      .map(({ place }) => place)
      .filter((place) => passed.includes(place) && !places.includes(place)),
  ]);
  const spread = now.sensitive.flatMap(({ args, goesTo }) => {
    // An arg that was plain text could go anywhere.
    if (args.some((arg) => had.includes(arg)) && !args.some((arg) => wasHidden?.includes(arg)))
      return [];
    const earlier = before.sensitive.filter((each) => each.args.some((arg) => args.includes(arg)));
    return goesTo
      .filter(({ place }) => !earlier.some((each) => each.goesTo.some((to) => to.place === place)))
      .map(({ place }) => `the sensitive ${quote(args.join(', '))} now goes to ${place}`);
  });
  return [
    ...dropped.map((what) => widening('sensitivity-dropped', `${what} is no longer sensitive`)),
    ...spread.map((message) => widening('new-sensitive-place', message)),
    ...before.redact
      .filter((kind) => !now.redact.includes(kind))
      .map((kind) => widening('redact-dropped', `"redact" no longer hides ${kind}`)),
    ...(['input', 'output'] as const).flatMap((side) =>
      before.guardrails[side]
        .filter((name) => !now.guardrails[side].includes(name))
        .map((name) =>
          widening('guardrail-dropped', `${quote(name)} no longer checks the ${side}`),
        ),
    ),
  ];
}

function ofSandbox(before: Audit['sandbox'], now: Audit['sandbox']): Widening[] {
  const beyond = (items: string[], earlier: string[], covers = isSame): string[] =>
    items.filter((item) => !earlier.some((each) => covers(each, item))).map(quote);
  const beginsWith = (words: string, command: string): boolean =>
    `${command} `.startsWith(`${words} `);
  const gains = [
    ...(now.net && !before.net ? ['use the network'] : []),
    ...beyond(now.read, [...before.read, ...before.write], holds).map((path) => `read ${path}`),
    ...beyond(now.write, before.write, holds).map((path) => `write to ${path}`),
    ...beyond(now.env, before.env).map((name) => `read the variable ${name}`),
    ...beyond(now.run, before.run).map((program) => `run ${program}`),
    ...beyond(now.trustedCommands, before.trustedCommands, beginsWith).map(
      (command) => `run ${command} with no confirmation`,
    ),
    ...(['seconds', 'memoryMb', 'outputKb'] as const)
      .filter((key) => now.limits[key] > before.limits[key])
      .map((key) => `use ${now.limits[key]} ${LIMIT_NAMES[key]}, not ${before.limits[key]}`),
    ...now.mcp
      .filter(({ name, fingerprint }) => named(before.mcp, name)?.fingerprint !== fingerprint)
      .map(
        ({ name, address }) => `come from a new or changed MCP server, ${quote(name)} (${address})`,
      ),
  ];
  return gains.map((gain) => widening('wider-sandbox', `tools can now ${gain}`));
}

function isSame(one: string, other: string): boolean {
  return one === other;
}

/** Whether a folder holds a path. Both are normalised, and may be relative to the bot's folder. */
function holds(folder: string, path: string): boolean {
  if (folder === '/' || folder === path) return true;
  const inner =
    folder === '.' ? path : path.startsWith(`${folder}/`) && path.slice(folder.length + 1);
  return inner !== false && !/^(?:\.\.(?:\/|$)|[/~]|\w:)|\\/.test(inner);
}
