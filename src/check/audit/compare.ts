import { listed, quote } from '../../diagnostics/report.ts';
import type { JsonSchema } from '../../json/json.ts';
import { all, conditionAsText, implies, isAlways, sessionSubject } from '../trust/conditions.ts';
import { isUntrusted } from '../trust/inflow.ts';
import { ofValues } from './compare-values.ts';
import { CONFIRMATIONS, type Audit, type AuditedTool, type Caller } from './format.ts';
import { ofTriggers } from './triggers.ts';
import { distrustOf, named, widening, type Weakening, type Widening } from './widening.ts';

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
    ...ofValues(before, now, weakening),
    ...ofAgents(before, now, weakening),
    ...ofTriggers(before, now, weakening),
    ...now.tools.flatMap((tool) => ofTool(named(before.tools, tool.name), tool, weakening)),
    ...ofSecrets(before, now),
    ...ofSandbox(before.sandbox, now.sandbox),
  ];
  return [...new Map(found.map((each) => [each.message, each])).values()];
}

/** A new agent may be any that has gone, under another name. */
function ofAgents(before: Audit, now: Audit, weakening: Weakening): Widening[] {
  const gone = before.agents.filter(({ name }) => !named(now.agents, name));
  return now.agents.flatMap(({ name, when }) => {
    const same = named(before.agents, name);
    return (same ? [same] : gone).flatMap((earlier) => {
      const change = weakening(when, earlier.when);
      const label = same ? quote(name) : `${quote(name)}, if it was ${quote(earlier.name)},`;
      return change ? widening('weaker-condition', `the agent ${label} ${change}`) : [];
    });
  });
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
    const argument = `${name === '*' ? 'any argument' : quote(name)} in ${call}`;
    const bounds = was?.within && is && weakening(is.within ?? all([]), was.within, tool.requires);
    if (isWorse) {
      const message = `${argument} comes from ${sourceOf(is)}, not ${sourceOf(was)}`;
      found.push(widening('less-trusted', message));
    } else if (is?.value !== was?.value && (was ? !isChosen(was) : !is?.session)) {
      const [value, earlier] = [is, was].map((each) => each?.value ?? 'left out');
      found.push(widening('changed-argument', `${argument} is ${value}, not ${earlier}`));
    } else if (bounds) found.push(widening('weaker-condition', `${argument} ${bounds}`));
  }
  return found;
}

/** Whether a user or a model could give it any value. */
function isChosen(argument: Caller['arguments'][number] | undefined): boolean {
  return argument?.from.some((from) => isUntrusted({ from })) ?? false;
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
