import { slice } from '../../diagnostics/positions.ts';
import { placeFrom, quote, type Report } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Arg, Member, Variable } from '../../program/bot.ts';
import { unknownArg } from '../scope.ts';
import { mergeTypes } from '../types/merge.ts';
import { readType } from '../types/read.ts';
import {
  booleanOf,
  entriesOf,
  field,
  itemsOf,
  namedItemsOf,
  nameOf,
  textOf,
  type Mapping,
  type Node,
  type Scalar,
} from '../yaml/node.ts';
import type { AgentDeclaration } from './kind.ts';

/** The args that an agent declares, each with a variable of its own for now. */
export function declareArgs(agent: string, node: Mapping, report: Report): Map<string, Arg> {
  const written = field(node, 'args');
  const items =
    written?.kind === 'mapping'
      ? entriesOf(written).map(({ key, value }) => ({ name: key, options: value }))
      : namedItemsOf(written);
  const args = new Map<string, Arg>();
  for (const { name, options } of items) {
    const { text, span } = name;
    const first = args.get(text);
    if (first) {
      report.warning({
        code: 'duplicate-name',
        message: `${quote(text)} is already an arg, on ${placeFrom(span, first.span)}`,
        span,
        remedy: 'remove one of the two',
      });
      continue;
    }
    const schema = options ? readType(options, report, 'sensitive') : {};
    args.set(text, {
      name: text,
      variable: `${agent}.${text}`,
      span,
      ...(Object.keys(schema).length > 0 && { schema }),
      ...(booleanOf(field(options, 'sensitive')) && { isSensitive: true }),
    });
  }
  for (const { text, span } of itemNamesIn(node)) {
    if (!args.has(text)) args.set(text, { name: text, variable: `${agent}.${text}`, span });
  }
  return args;
}

/** The names that `for` steps give their items, which need no declaration. */
function itemNamesIn(node: Node): Scalar[] {
  if (node.kind === 'list') return itemsOf(node).flatMap(itemNamesIn);
  const name = field(node, 'do') && textOf(field(node, 'for'));
  return [...(name ? [name] : []), ...entriesOf(node).flatMap(({ value }) => itemNamesIn(value))];
}

/** An arg of a member, and the arg of its ensemble that it takes its value from. */
interface ArgLink {
  inner: Arg;
  outer: Arg;
  isShared: boolean;
}

/** Gives each ensemble its members, and each arg its variable. */
export function linkAgents(
  agents: ReadonlyMap<string, AgentDeclaration>,
  report: Report,
): Map<string, Variable> {
  const outerOf = new Map<Arg, Arg>();
  const outermost = (arg: Arg): Arg => {
    let found = arg;
    for (let outer = outerOf.get(found); outer; outer = outerOf.get(found)) found = outer;
    return found;
  };
  const copies: { member: Member; link: ArgLink }[] = [];
  for (const ensemble of agents.values()) {
    const seen = new Set<string>();
    for (const { name, options } of namedItemsOf(field(ensemble.node, 'contains'))) {
      const agent = memberNamed(name, seen, agents, report);
      if (!agent) continue;
      const member: Member = { agent: agent.name, copies: [], span: name.span };
      ensemble.members.push(member);
      for (const link of linksOf(agent, ensemble, field(options, 'args'), report)) {
        const [inner, outer] = [outermost(link.inner), outermost(link.outer)];
        if (!link.isShared) copies.push({ member, link });
        else if (inner !== outer) outerOf.set(inner, outer);
      }
    }
  }

  const variables = new Map<string, Variable>();
  const all = [...agents.values()].flatMap(({ name, args }) =>
    [...args.values()].map((arg) => ({ agent: name, arg })),
  );
  for (const { arg } of all.filter((each) => !outerOf.has(each.arg))) {
    // Names may hold dots, so "a.b" with "c" and "a" with "b.c" would otherwise get the same key.
    while (variables.has(arg.variable)) arg.variable += "'";
    variables.set(arg.variable, { key: arg.variable, args: [], computed: false });
  }
  for (const { agent, arg } of all) {
    arg.variable = outermost(arg).variable;
    variables.get(arg.variable)?.args.push({ agent, name: arg.name });
  }
  mergeSchemas(all, variables, report);
  for (const { member, link } of copies) {
    member.copies.push({ from: link.outer.variable, to: link.inner.variable });
  }
  return variables;
}

function mergeSchemas(
  all: { agent: string; arg: Arg }[],
  variables: ReadonlyMap<string, Variable>,
  report: Report,
): void {
  const firsts = new Map<Variable, { agent: string; arg: Arg }>();
  for (const { agent, arg } of all) {
    const variable = variables.get(arg.variable);
    if (!variable || !arg.schema) continue;
    const first = firsts.get(variable) ?? { agent, arg };
    firsts.set(variable, first);
    const merged = variable.schema ? mergeTypes(variable.schema, arg.schema) : arg.schema;
    if (typeof merged !== 'string') {
      variable.schema = merged;
      continue;
    }
    const other = `${quote(`${first.agent}.${first.arg.name}`)} (${placeFrom(arg.span, first.arg.span)})`;
    report.error({
      code: 'conflicting-types',
      message: `${quote(arg.name)} shares its value with ${other}, but ${merged}`,
      span: arg.span,
      remedy: 'give the type in one place only, or rename one of the args',
    });
  }
}

function memberNamed(
  name: Scalar,
  seen: Set<string>,
  agents: ReadonlyMap<string, AgentDeclaration>,
  report: Report,
): AgentDeclaration | undefined {
  const { text, span } = name;
  if (seen.has(text)) {
    const message = `${quote(text)} is already a member`;
    report.warning({ code: 'duplicate-name', message, span, remedy: 'remove one of the two' });
    return undefined;
  }
  seen.add(text);
  const agent = agents.get(text);
  if (!agent) {
    report.error({
      code: 'unknown-agent',
      message: `${quote(text)} is not an agent of this bot`,
      span,
      ...didYouMean(nameOf(name), agents.keys(), 'declare it at the top level, with a "type"'),
    });
  }
  return agent;
}

/** The links that `args` spells out, and then those of the other args that have one name in both. */
function linksOf(
  member: AgentDeclaration,
  ensemble: AgentDeclaration,
  mapping: Node | undefined,
  report: Report,
): ArgLink[] {
  const links = new Map<Arg, ArgLink>();
  for (const { key, value } of entriesOf(mapping)) {
    const written = textOf(value);
    if (!written) continue;
    const ref = ensemble.args.has(written.text) ? '' : (/^ref\s+/.exec(written.text)?.[0] ?? '');
    const name = nameOf(slice(written, ref.length));
    const prefix = `${ensemble.name}.`;
    const inner = member.args.get(key.text);
    const outer =
      ensemble.args.get(name.text) ??
      (name.text.startsWith(prefix)
        ? ensemble.args.get(name.text.slice(prefix.length))
        : undefined);
    if (!inner) report.error(unknownArg(nameOf(key), member));
    if (!outer) report.error(unknownArg(name, ensemble));
    if (inner && outer) links.set(inner, { inner, outer, isShared: ref !== '' });
  }
  for (const inner of member.args.values()) {
    const outer = ensemble.args.get(inner.name);
    if (outer && !links.has(inner)) links.set(inner, { inner, outer, isShared: true });
  }
  return [...links.values()];
}
