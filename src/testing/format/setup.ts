import {
  booleanOf,
  entriesOf,
  field,
  itemsOf,
  textOf,
  toJson,
  type MappingEntry,
  type Node,
  type Scalar,
} from '../../compiler/yaml/node.ts';
import { listed, quote, type Report } from '../../diagnostics/report.ts';
import type { JsonObject } from '../../json/json.ts';
import { spokenTag } from '../../runtime/language.ts';
import {
  readAgentName,
  readArgs,
  readArguments,
  readSession,
  readToolName,
  type TestContext,
} from './names.ts';
import type { AgentStandIn, Setup, ToolStandIn } from './test.ts';

/** What a file or a test sets up, on top of `base`. */
export function readSetup(node: Node, base: Setup, outer: TestContext): Setup {
  const [name, time] = [textOf(field(node, 'agent')), textOf(field(node, 'now'))];
  const agent = name ? readAgentName(name, outer) : base.agent;
  const reading = { ...outer, alone: agent };
  const now = time ? readTime(time, reading.bot.timeZone ?? 'UTC', reading.report) : base.now;
  const isOffline = booleanOf(field(node, 'offline')) ?? base.offline;
  const isHostile = booleanOf(field(node, 'hostile')) ?? base.hostile;
  const session = { ...base.session, ...readSession(field(node, 'session'), reading) };
  const spoken = textOf(field(node, 'language'));
  const language = spoken ? readLanguage(spoken, reading) : base.language;
  const standIns = <T>(
    key: string,
    read: (entry: MappingEntry, reading: TestContext) => T,
  ): Record<string, T> =>
    Object.fromEntries(
      entriesOf(field(node, key)).map((entry) => [entry.key.text, read(entry, reading)]),
    );
  return {
    ...(agent !== undefined && { agent }),
    args: { ...base.args, ...valuesIn(node, reading) },
    ...(Object.keys(session).length > 0 && { session }),
    ...(language !== undefined && { language }),
    ...(now !== undefined && { now }),
    ...(isOffline && { offline: true }),
    ...(isHostile && { hostile: true }),
    tools: { ...base.tools, ...standIns('tools', readToolStandIns) },
    agents: { ...base.agents, ...standIns('agents', readAgentStandIn) },
  };
}

/** The first of some keys that exclude each other. */
export function oneOf(
  node: Node,
  keys: string[],
  remedy: string,
  report: Report,
): MappingEntry | undefined {
  const given = entriesOf(node).filter(({ key }) => keys.includes(key.text));
  const [first, second] = given;
  if (second) {
    const names = given.map(({ key }) => quote(key.text));
    const message = `${listed(names, 'and')} can't stand together`;
    report.error({ code: 'conflicting-keys', message, span: second.key.span, remedy });
  }
  return first;
}

function readLanguage({ text, span }: Scalar, { bot, report }: TestContext): string | undefined {
  const tag = spokenTag(bot, text);
  if (tag !== undefined) return tag;
  const tags = bot.languages?.map((each) => each.tag) ?? [bot.locale];
  report.error({
    code: 'wrong-value',
    message: `${quote(text)} is not a language of this bot`,
    span,
    remedy: `write ${listed(tags, 'or')}, or add it to the bot's "languages"`,
  });
  return undefined;
}

function readToolStandIns(
  { key, value }: MappingEntry,
  reading: TestContext,
): ToolStandIn[] | 'real' {
  const { bot, report } = reading;
  const { text: tool, span } = key;
  const isAgent = bot.agents.has(tool) && (bot.tools.get(tool)?.origin.kind ?? 'agent') === 'agent';
  if (isAgent) {
    const message = `${quote(tool)} is an agent, not a tool`;
    report.error({ code: 'unknown-tool', message, span, remedy: 'move it under "agents"' });
  } else {
    readToolName(key, reading);
  }
  if (value.kind === 'scalar') return 'real';
  return itemsOf(value).map((item) => {
    const when = field(item, 'when');
    return {
      ...(when && { when: readArguments(tool, when, reading) }),
      ...(outcomeIn(item, report) ?? { returns: null }),
    };
  });
}

function readAgentStandIn({ key, value }: MappingEntry, reading: TestContext): AgentStandIn {
  const owner = readAgentName(key, reading);
  const says = textOf(field(value, 'says'))?.text;
  return {
    args: reading.bot.agents.has(owner) ? valuesIn(value, reading, owner) : {},
    ...(says !== undefined && { says }),
    ...outcomeIn(value, reading.report),
  };
}

function outcomeIn(node: Node, report: Report): ToolStandIn | undefined {
  const outcome = oneOf(node, ['returns', 'fails'], 'keep one of the two', report);
  if (!outcome) return undefined;
  const { key, value } = outcome;
  return key.text === 'fails' ? { fails: textOf(value)?.text ?? '' } : { returns: toJson(value) };
}

function valuesIn(node: Node, reading: TestContext, owner?: string): JsonObject {
  const args = readArgs(field(node, 'args'), reading, { mustFit: true, owner });
  return Object.fromEntries(args.map(({ key, value }) => [key.text, value]));
}

const ISO =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** A test's `now`, which means the same on every machine. */
function readTime(written: Scalar, timeZone: string, report: Report): number | undefined {
  const [, day = '', clock = '00:00', offset] = ISO.exec(written.text.trim()) ?? [];
  const wall = Date.parse(`${day}T${clock}Z`);
  // `Date` would take 30 February for a day in March.
  if (!Number.isNaN(wall) && new Date(wall).toISOString().startsWith(day)) {
    if (offset !== undefined) return wall - millisecondsIn(offset);
    return wall - offsetAt(wall - offsetAt(wall, timeZone), timeZone);
  }
  report.error({
    code: 'wrong-value',
    message: `${quote(written.text)} is not a date and time`,
    span: written.span,
    remedy: 'write it like this:\nnow: 2026-03-02T09:00:00Z',
  });
  return undefined;
}

function offsetAt(time: number, timeZone: string): number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return millisecondsIn(format.format(time));
}

function millisecondsIn(offset: string): number {
  const [, sign = '', hours = '0', minutes = '0'] = /([+-])(\d\d):?(\d\d)?/.exec(offset) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}
