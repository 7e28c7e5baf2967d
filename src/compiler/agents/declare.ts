import type { Span } from '../../diagnostics/diagnostic.ts';
import { listed, placeFrom, quote, type Problem, type Report } from '../../diagnostics/report.ts';
import { closest, didYouMean } from '../../diagnostics/suggest.ts';
import type { YamlFile } from '../files/includes.ts';
import { fixKey, keysOfDefinition, validate } from '../schema/validate.ts';
import { holdsSteps, STEP_KEYS } from '../steps/block.ts';
import { splitSteps, subflowsByName, type StepSection } from '../steps/sections.ts';
import {
  entriesOf,
  field,
  itemsOf,
  nameOf,
  textOf,
  type Mapping,
  type MappingEntry,
  type Node,
  type Scalar,
} from '../yaml/node.ts';
import { declareArgs } from './args.ts';
import { ensembleKind } from './ensemble.ts';
import { flowKind } from './flow.ts';
import { kbKind } from './kb.ts';
import type { AgentDeclaration, AgentKind } from './kind.ts';
import { llmKind } from './llm.ts';
import { scriptKind } from './script.ts';

const KINDS: AgentKind[] = [llmKind, ensembleKind, kbKind, flowKind, scriptKind];
/** Released flows could have subflows of these names, which are keys of an agent too. */
const SUBFLOW_NAMES = ['title', 'requires', 'otherwise'];
const TYPES = KINDS.map(({ type }) => `${type} agent`);

/** Sorts the top level of a bot into its agents and its settings, and validates both. */
export function declare(
  root: Mapping,
  report: Report,
): { agents: Map<string, AgentDeclaration>; settings: Mapping } {
  const agents = new Map<string, AgentDeclaration>();
  const settings: Mapping = { ...root, entries: new Map() };
  const settingKeys = keysOfDefinition('settings');
  for (const [name, entry] of root.entries) {
    const { key, value } = entry;
    const isTyped = field(value, 'type') !== undefined;
    // An agent may well be called x-ray.
    if (/^(x-|\.)/.test(name) && (!isTyped || (value.kind === 'mapping' && value.hasAnchor)))
      continue;
    const isSetting =
      settingKeys.includes(name) || (closest(name, settingKeys) && !guessKind(value));
    if (value.kind === 'mapping' && (isTyped || !isSetting)) {
      agents.set(name, declareAgent(key, { ...value, entries: new Map(value.entries) }, report));
    } else if (isSetting) {
      settings.entries.set(name, entry);
    } else {
      reportUnknownTopLevelKey(entry, report);
      const empty: Mapping = { kind: 'mapping', entries: new Map(), span: key.span };
      if (name === 'main') agents.set(name, declarationOf(key, empty, flowKind, report));
    }
  }
  validate({ node: settings, name: 'a bot' }, 'bot#/definitions/settings', report);
  return { agents, settings };
}

function declareAgent(key: Scalar, node: Mapping, report: Report): AgentDeclaration {
  const kind = kindOf(key, node, report);
  if (!kind) return declarationOf(key, { ...node, entries: new Map() }, flowKind, report);
  const definition = `${kind.type}Agent`;
  const name = `the ${kind.type} agent ${quote(key.text)}`;
  const isSubflow = (key: string): boolean => {
    const value = SUBFLOW_NAMES.includes(key) && field(node, key);
    return kind === flowKind && !!value && holdsSteps(value);
  };
  const known = keysOfDefinition(definition).filter((each) => !isSubflow(each));
  if (kind === flowKind) {
    ignoreUses(node, report);
    for (const [other, { value }] of [...node.entries]) {
      const isMeantAsSteps = !node.entries.has('steps') && closest(other, ['steps']) !== undefined;
      // Typed args are a list of mappings, as steps are.
      const isMeantAsArgs =
        !node.entries.has('args') &&
        closest(other, ['args']) !== undefined &&
        entriesOf(value).every((entry) => !STEP_KEYS.includes(entry.key.text));
      if (known.includes(other) || (holdsSteps(value) && !isMeantAsSteps && !isMeantAsArgs))
        continue;
      fixKey(node, other, known, name).forEach(report.error);
    }
  }
  validate({ node, key, name }, `bot#/definitions/${definition}`, report);
  const subflows = entriesOf(node)
    .filter((entry) => !known.includes(entry.key.text))
    .map((entry) => ({ name: entry.key, items: itemsOf(entry.value) }));
  return declarationOf(key, node, kind, report, subflows);
}

/** MICA's bots list a flow's tools under `uses`. With steps under it, it is a subflow. */
function ignoreUses(flow: Mapping, report: Report): void {
  const uses = flow.entries.get('uses');
  if (!uses || holdsSteps(uses.value)) return;
  flow.entries.delete('uses');
  report.warning({
    code: 'ignored-key',
    message: '"uses" has no effect on a flow agent, whose steps can call any tool',
    span: uses.key.span,
    remedy: 'remove it',
  });
}

function declarationOf(
  key: Scalar,
  node: Mapping,
  kind: AgentKind,
  report: Report,
  others: StepSection[] = [],
): AgentDeclaration {
  const steps = splitSteps(field(node, 'steps'));
  const args = declareArgs(key.text, node, report);
  const subflows = subflowsByName([...steps.subflows, ...others], report);
  for (const { name } of subflows.values()) {
    const arg = args.get(name.text);
    if (!arg) continue;
    report.warning({
      code: 'ambiguous-name',
      message: `${quote(name.text)} is both a subflow and an arg, on line ${arg.span.line}`,
      span: name.span,
      remedy: `rename one: "${name.text}" reads the arg, but "${name.text}.success" the subflow`,
    });
  }
  const description = textOf(field(node, 'description'))?.text.trim() ?? '';
  return {
    name: key.text,
    span: key.span,
    kind,
    description,
    isFunction: node.entries.has('returns'),
    node,
    args,
    steps,
    subflows,
    members: [],
  };
}

/** The kind that `type` names. If it names none, the likeliest, so that the rest can be checked. */
function kindOf(key: Scalar, node: Mapping, report: Report): AgentKind | undefined {
  const misspelt = [...node.entries.keys()].find((each) => closest(each, ['type']));
  if (!node.entries.has('type') && misspelt !== undefined) {
    fixKey(node, misspelt, ['type'], 'an agent').forEach(report.error);
  }
  const entry = node.entries.get('type');
  if (!entry && key.text === 'main' && (guessKind(node) ?? flowKind) === flowKind) return flowKind;
  node.entries.delete('type');
  const written = textOf(entry?.value);
  const type = /^([a-z]+?)[\s_-]*agent$/.exec(written?.text.trim().toLowerCase() ?? '')?.[1];
  const kind = KINDS.find((each) => each.type === type);
  if (kind) return kind;

  const meant =
    closest(written?.text ?? '', TYPES)?.name ?? `${written?.text.toLowerCase() ?? ''} agent`;
  const likeliest = KINDS[TYPES.indexOf(meant)] ?? guessKind(node);
  const choices = likeliest
    ? `"type: ${likeliest.type} agent"`
    : `"type:" with ${listed(TYPES, 'or')}`;
  report.error(
    written
      ? {
          code: 'unknown-type',
          message: `${quote(written.text)} is not a type of agent`,
          span: written.span,
          ...didYouMean(nameOf(written), TYPES, `write ${choices}`),
        }
      : {
          code: 'missing-key',
          message: `${quote(key.text)} has no "type"`,
          span: key.span,
          remedy: likeliest
            ? `add ${choices}`
            : `add ${choices}; a key that only holds anchors starts with "x-"`,
        },
  );
  return likeliest;
}

function guessKind(node: Node): AgentKind | undefined {
  return KINDS.find(({ distinctiveKeys: telltales }) => telltales.some((key) => field(node, key)));
}

function reportUnknownTopLevelKey({ key, value }: MappingEntry, report: Report): void {
  const isAgentKey = KINDS.some(({ type }) => keysOfDefinition(`${type}Agent`).includes(key.text));
  const steps = value.kind === 'list' ? 'put these under "steps:"' : 'indent its keys under it';
  report.error({
    code: 'unknown-key',
    message: `${quote(key.text)} is neither an agent nor a setting of the bot`,
    span: key.span,
    remedy: isAgentKey ? "indent it under an agent's name" : `to make it an agent, ${steps}`,
  });
}

const ALLOWED_IN_PARTS = ['tools', 'include'];

/** The agents of all of a bot's files, the entry's settings, and the other files' `tools`. */
export function declareAll(
  entry: Mapping,
  parts: YamlFile[],
  report: Report,
): { agents: Map<string, AgentDeclaration>; settings: Mapping; moreTools: Node[] } {
  const { agents, settings } = declare(entry, report);
  const moreTools: Node[] = [];
  for (const { root } of parts) {
    const part = declare(root, report);
    for (const [name, agent] of part.agents) {
      const first = agents.get(name);
      if (first) report.error(duplicateAgent(agent.span, first));
      else agents.set(name, agent);
    }
    for (const { key } of part.settings.entries.values()) {
      if (ALLOWED_IN_PARTS.includes(key.text)) continue;
      report.error({
        code: 'misplaced-key',
        message: `${quote(key.text)} is a setting of the whole bot, and this file is included`,
        span: key.span,
        remedy: `move it to ${entry.span.file}`,
      });
    }
    const tools = field(part.settings, 'tools');
    if (tools) moreTools.push(tools);
  }
  declareEvents(field(settings, 'events'), agents, report);
  return { agents, settings, moreTools };
}

/** An event's handler is a flow of its name, so `paid.amount` and `paid.error` read as any agent's do. */
function declareEvents(
  events: Node | undefined,
  agents: Map<string, AgentDeclaration>,
  report: Report,
): void {
  for (const { key, value } of entriesOf(events)) {
    const first = agents.get(key.text);
    if (first) {
      report.error(duplicateAgent(key.span, first));
      continue;
    }
    if (key.text === 'main') {
      report.error({
        code: 'ambiguous-name',
        message: '"main" is where a conversation starts, so no event can have that name',
        span: key.span,
        remedy: 'rename the event',
      });
    }
    const node: Mapping =
      value.kind === 'mapping' ? value : { kind: 'mapping', entries: new Map(), span: key.span };
    agents.set(key.text, { ...declarationOf(key, node, flowKind, report), isEvent: true });
  }
}

function duplicateAgent(span: Span, first: AgentDeclaration): Problem {
  return {
    code: 'duplicate-agent',
    message: `there is already an agent ${quote(first.name)}, at ${placeFrom(span, first.span)}`,
    span,
    remedy: 'rename one of the two',
  };
}
