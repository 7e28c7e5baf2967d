import { append } from '../../collections.ts';
import type { Project } from '../../compiler/files/project.ts';
import { entriesOf, nameOf, toJson, type Node, type Scalar } from '../../compiler/yaml/node.ts';
import { listed, quote, type Report } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { isJsonObject, type Json, type JsonObject, type JsonSchema } from '../../json/json.ts';
import { coerce, validationError } from '../../json/validate.ts';
import { parseSessionValue } from '../../engine/session.ts';
import type { Arg, CompiledBot } from '../../program/bot.ts';
import { queuesOf } from '../../program/events.ts';

/** What a part of a test file is read against. */
export interface TestContext {
  bot: CompiledBot;
  project: Project;
  report: Report;
  /** The agent that runs alone, whose args a bare name means first. */
  alone?: string;
  /** The test's script may call tools, and give arguments, that the bot doesn't have. */
  isHostile?: boolean;
}

export function readAgentName(name: Scalar, { bot, report }: TestContext): string {
  if (!bot.agents.has(name.text))
    reportUnknown('agent', name, 'an agent of this bot', [...bot.agents.keys()], report);
  return name.text;
}

export function readQueue(name: Scalar, { bot, report }: TestContext): string {
  const queues = queuesOf(bot);
  if (!queues.includes(name.text))
    reportUnknown('name', name, 'a queue of this bot', queues, report);
  return name.text;
}

/** `others` are the names that the runtime adds to the bot's. */
export function readToolName(
  name: Scalar,
  { bot, report }: TestContext,
  others: string[] = [],
): string {
  const known = [...bot.tools.keys(), ...others];
  if (!known.includes(name.text)) reportUnknown('tool', name, 'a tool of this bot', known, report);
  return name.text;
}

/** Some of the arguments of a call. */
export function readArguments(
  tool: string,
  node: Node | undefined,
  reading: TestContext,
): JsonObject {
  const { parameters = [], takesMore = true } = reading.bot.tools.get(tool) ?? {};
  const names = parameters.map(({ name }) => name);
  const entries = entriesOf(node).map(({ key, value }): [string, Json] => {
    const parameter = parameters.find(({ name }) => name === key.text);
    if (!parameter && !takesMore)
      reportUnknown('argument', key, `a parameter of ${quote(tool)}`, names, reading.report);
    return [key.text, valueOf(value, parameter?.schema)];
  });
  return Object.fromEntries(entries);
}

/** Values by `arg` or `agent.arg`, or with an `owner` by the names of its own args. */
export function readArgs(
  node: Node | undefined,
  reading: TestContext,
  { mustFit, owner }: { mustFit: boolean; owner?: string },
): { key: Scalar; value: Json }[] {
  const { bot, report } = reading;
  const known = owner === undefined ? argsByName(reading) : ownArgsOf(owner, bot);
  return entriesOf(node).map(({ key, value: written }) => {
    const args = known.get(key.text) ?? [];
    if (args.length === 0) {
      const what = `an arg of ${owner === undefined ? 'this bot' : quote(owner)}`;
      const isDotted = key.text.includes('.');
      const alike = [...known.keys()].filter((name) => name.includes('.') === isDotted);
      reportUnknown('arg', key, what, alike, report);
    }
    const schemas = args
      .map(({ variable }) => bot.variables.get(variable)?.schema)
      .filter(isJsonObject);
    const value = valueOf(written, schemas[0]);
    if (!mustFit || value === null) return { key, value };
    const [reason] = schemas.flatMap((each) => validationError(coerce(value, each), each) ?? []);
    if (reason !== undefined) {
      report.error({
        code: 'misfit-value',
        message: `${quote(key.text)} ${reason}`,
        span: written.span,
        remedy: 'give a value that fits the type of the arg',
      });
    }
    return { key, value };
  });
}

/** Session values by name, each converted to its type. */
export function readSessionValues(
  node: Node | undefined,
  { bot, report }: TestContext,
): { key: Scalar; value: Json }[] {
  return entriesOf(node).map(({ key, value: written }) => {
    const { schema } = bot.session.get(key.text) ?? {};
    const names = [...bot.session.keys()];
    if (!schema) reportUnknown('name', key, 'a session value of this bot', names, report);
    const { value, error } = parseSessionValue(bot, key.text, valueOf(written, schema));
    if (error !== undefined) {
      report.error({
        code: 'misfit-value',
        message: `${quote(key.text)} ${error}`,
        span: written.span,
        remedy: 'give a value that fits the type of the session value',
      });
    }
    return { key, value };
  });
}

export function readSession(node: Node | undefined, reading: TestContext): JsonObject {
  const values = readSessionValues(node, reading);
  return Object.fromEntries(values.map(({ key, value }) => [key.text, value]));
}

/** A bare name is the arg of the agent that runs alone, or else of every agent that has one. */
export function argsByName({ bot, alone }: TestContext): Map<string, Arg[]> {
  const named = new Map<string, Arg[]>();
  for (const agent of bot.agents.values()) {
    for (const arg of agent.args) {
      for (const name of [arg.name, `${agent.name}.${arg.name}`]) append(named, name, arg);
    }
  }
  return alone === undefined ? named : new Map([...named, ...ownArgsOf(alone, bot)]);
}

function ownArgsOf(agent: string, bot: CompiledBot): Map<string, Arg[]> {
  return new Map(bot.agents.get(agent)?.args.map((arg) => [arg.name, [arg]]));
}

/** Where text is wanted, `007` is that text and not the number 7. */
function valueOf(node: Node, schema: JsonSchema | undefined): Json {
  const isText = schema?.type === 'string' && node.kind === 'scalar' && node.value !== null;
  return isText ? node.text : toJson(node);
}

export function reportUnknown(
  kind: 'agent' | 'arg' | 'tool' | 'argument' | 'name',
  name: Scalar,
  what: string,
  known: string[],
  report: Report,
): void {
  const otherwise = known.length > 0 ? `write ${listed(known, 'or')}` : 'remove it: there are none';
  report.error({
    code: `unknown-${kind}`,
    message: `${quote(name.text)} is not ${what}`,
    span: name.span,
    ...didYouMean(nameOf(name), known, otherwise),
  });
}
