import type { Audit, AuditedTool, Caller, Trigger } from '../../check/audit/format.ts';
import { triggerAsText } from '../../check/audit/triggers.ts';
import { named, type Widening } from '../../check/audit/widening.ts';
import { describeType } from '../../check/analysis/types.ts';
import { formatValue } from '../../check/analysis/values.ts';
import {
  all,
  conditionAsText,
  implies,
  isAlways,
  type Condition,
} from '../../check/trust/conditions.ts';
import { append } from '../../collections.ts';
import { counted, listed } from '../../diagnostics/report.ts';
import { printableLine } from '../../terminal/printable.ts';
import { style, type Paint } from '../../terminal/style.ts';
import { hangingIndent, pad, widthOf, wrapStyled } from '../../terminal/wrap.ts';

/** A label, and the lines that stand beside it. */
type Row = [label: string, lines: string[], paint?: Paint];

type Section = [title: string, rows: Row[]];

type Argument = Caller['arguments'][number];

const MAX_LABEL_WIDTH = 24;

const TRIGGERS = "Events and escalation, which wait for no other agent's steps";

const CONFIRMED: Record<Caller['confirmed'], string> = {
  no: 'not confirmed',
  'without arguments': 'confirmed, with arguments hidden',
  yes: 'confirmed',
};

export function auditAsText(audit: Audit, width: number): string[] {
  const { bot, session, tools, sensitive, redact, guardrails, notProved } = audit;
  const triggered = triggerRows(audit);
  const sections: Section[] = [
    [
      'Session values, which the host can always write',
      session.map((value) => sessionRow(value, audit)),
    ],
    ['Guards', guardRows(audit)],
    ...(triggered.length > 0 ? [[TRIGGERS, triggered] satisfies Section] : []),
    [
      'Tools, their callers, and who controls each argument',
      tools.flatMap((tool) => toolRows(tool, audit)),
    ],
    ['Sensitive values', sensitive.map(sensitiveRow)],
    [
      'Screening',
      listRows({
        redact,
        'input guardrails': guardrails.input,
        'output guardrails': guardrails.output,
      }),
    ],
    ['Sandbox, beyond reading the bot and writing its data folder', sandboxRows(audit)],
  ];
  const labels = sections.flatMap(([, rows]) => rows.map(([label]) => widthOf(label)));
  const column = Math.min(
    labels.reduce((a, b) => Math.max(a, b), 0),
    MAX_LABEL_WIDTH,
    width >> 2,
  );
  return [
    style.bold(`Audit of ${printableLine(bot)}`),
    ...sections.flatMap(([title, rows]) => [
      '',
      style.bold(title),
      ...(rows.length > 0 ? rows.flatMap((row) => laidOut(row, column, width)) : ['  none']),
    ]),
    '',
    style.bold('Not proved'),
    ...notProved.flatMap((text) => bullet(text, width)),
  ];
}

export function wideningsAsText(
  bot: string,
  found: Widening[],
  file: string,
  width: number,
): string[] {
  const [name, earlier] = [bot, file].map(printableLine);
  if (found.length === 0) return [`${name} can do no more than ${earlier} says.`];
  return [
    style.bold(`${name} can do more than ${earlier} says, in ${counted(found.length, 'way')}:`),
    ...found.flatMap(({ kind, message }) => bullet(`[${kind}] ${message}`, width)),
    '',
    `If that is meant, write ${earlier} again with --format json.`,
  ];
}

function bullet(text: string, width: number): string[] {
  return hangingIndent(wrapStyled(printableLine(text), width - 4), '  - ');
}

function laidOut([label, lines, paint = String]: Row, column: number, width: number): string[] {
  const margin = ' '.repeat(column + 4);
  const rows = lines.flatMap((line) =>
    hangingIndent(wrapStyled(printableLine(line), width - margin.length - 2), '', '  '),
  );
  const head = `  ${paint(pad(label.replace(/\S.*/s, printableLine), column))}  `;
  return widthOf(label) > column
    ? [head.trimEnd(), ...hangingIndent(rows, margin)]
    : hangingIndent(rows, head, margin);
}

function sessionRow(
  { name, type, identity, writers }: Audit['session'][number],
  audit: Audit,
): Row {
  const traits = [
    describeType(type),
    ...(type.default === undefined ? [] : [`at first ${formatValue(type.default)}`]),
    ...(identity ? ['an identity: a change forgets the customer'] : []),
  ];
  const writes = writers.map(({ agent, value, from, when }) => {
    const write = `${agent} sets it to ${value} (${from.join(', ')})`;
    return [withCondition(write, when), ...triggersOf(agent, audit)].join('; ');
  });
  return [name, [traits.join('; '), ...writes]];
}

function guardRows({ agents }: Audit): Row[] {
  return agents.flatMap(({ name, requires, otherwise }): Row[] => {
    const fallback = otherwise === undefined ? 'it is refused' : `${otherwise} runs first`;
    return requires ? [[name, [`${conditionAsText(requires)}, or ${fallback}`]]] : [];
  });
}

function withCondition(text: string, when: Condition): string {
  return isAlways(when) ? text : `${text} if ${conditionAsText(when)}`;
}

/** One for each handler, and for the `escalation` agent. */
function triggerRows({ agents }: Audit): Row[] {
  const textOf = ({ by, agent = '', when }: Trigger): string => {
    if (by === 'schedule') return withCondition(`${agent} schedules it`, when);
    return by === 'event' ? 'the host can send it' : 'any user can ask for it';
  };
  return agents.flatMap(({ name, triggers = [] }): Row[] => {
    const own = triggers.filter((trigger) => trigger.name === name && trigger.by !== 'start');
    return own.length > 0 ? [[name, own.map(textOf)]] : [];
  });
}

function triggersOf(agent: string, { agents }: Audit): string[] {
  const texts = new Set(named(agents, agent)?.triggers?.map(triggerAsText));
  return texts.size > 0 ? [`reached by ${listed([...texts], 'or').replaceAll('"', '')}`] : [];
}

function toolRows(
  { name, kind, remote, mark, requires, callers }: AuditedTool,
  audit: Audit,
): Row[] {
  // What every caller passes from the session is said once.
  const [first] = callers;
  const isCommon = ({ name, session }: Argument): boolean =>
    session === name &&
    callers.every((each) =>
      each.arguments.some((arg) => arg.name === name && arg.session === name),
    );
  const traits = [
    remote === undefined ? kind !== 'file' && kind : `MCP tool ${remote}, signature unknown`,
    mark,
    isAlways(requires)
      ? 'no policy'
      : `requires ${conditionAsText(requires).replaceAll(`${name}.`, '')}`,
    ...controllersOf(first?.arguments.filter(isCommon) ?? []),
  ];
  const rows = callers.map((caller): Row => {
    const { agent, by, when, confirmed } = caller;
    const more = beyond(when, requires);
    const how = `${by === 'model' ? 'its model' : `a ${by}`}, ${CONFIRMED[confirmed]}`;
    const terms = isAlways(more) ? how : `${how}, if ${conditionAsText(more)}`;
    const paint =
      by === 'model' && confirmed === 'no' && mark !== 'readonly' ? style.yellow : String;
    return [
      `  ${agent}`,
      [
        [
          terms,
          ...controllersOf(caller.arguments.filter((arg) => !isCommon(arg))),
          ...triggersOf(agent, audit),
        ].join('; '),
      ],
      paint,
    ];
  });
  return [[name, [traits.filter(Boolean).join('; ')], style.cyan], ...rows];
}

/** A caller's condition, without what the line above has said. */
function beyond(when: Condition, requires: Condition): Condition {
  const parts = 'all' in when ? when.all : [when];
  return all(parts.filter((part) => !implies(requires, part, new Map())));
}

/** As in "amount, recipient from model". */
function controllersOf(args: Argument[]): string[] {
  const bySource = new Map<string, string[]>();
  for (const { name, from, session } of args) {
    const parties = from.join(' or ');
    const holder = session === name ? 'session' : `session.${session ?? ''}`;
    append(
      bySource,
      session === undefined ? parties : `${holder} (${parties})`,
      name === '*' ? 'any argument' : name,
    );
  }
  return [...bySource].map(([source, names]) => `${names.join(', ')} from ${source}`);
}

function sensitiveRow({ args, from, goesTo }: Audit['sensitive'][number]): Row {
  const [name = '', ...others] = args;
  const places = goesTo.map(({ kind, place }) =>
    kind === 'tool' || kind === 'condition' ? place : `${place} (as a placeholder)`,
  );
  const shared = others.length > 0 ? [`shared with ${others.join(', ')}`] : [];
  const route = `from ${from.join(' or ')}; goes ${places.length > 0 ? `to ${places.join(', ')}` : 'nowhere'}`;
  return [name, [route, ...shared]];
}

function listRows(lists: Record<string, string[]>): Row[] {
  return Object.entries(lists).flatMap(([label, items]): Row[] =>
    items.length > 0 ? [[label, [items.join(', ')]]] : [],
  );
}

function sandboxRows({ sandbox, tools }: Audit): Row[] {
  const web = tools.filter(({ kind, name }) => kind === 'built-in' && name !== 'run_command');
  const { net, read, write, env, run, trustedCommands, limits, mcp } = sandbox;
  return listRows({
    network: net ? ['allowed'] : web.length > 0 ? web.map(({ name }) => `for ${name}`) : ['none'],
    reads: read,
    writes: write,
    variables: env,
    programs: run,
    'runs unconfirmed': trustedCommands,
    'MCP servers': mcp.map(({ name, address }) => `${name} (${address})`),
    'each call': [
      `${limits.seconds} s`,
      `${limits.memoryMb} MB`,
      `${limits.outputKb} KB of output`,
    ],
  });
}
