import { basename, dirname } from 'node:path';
import { missingPath } from '../../compiler/files/paths.ts';
import { kindOf, projectIn, readText } from '../../compiler/files/project.ts';
import { validate } from '../../compiler/schema/validate.ts';
import { field, itemsOf, textOf, toJson, type Node } from '../../compiler/yaml/node.ts';
import { parseYaml } from '../../compiler/yaml/parse.ts';
import type { Diagnostic, Span } from '../../diagnostics/diagnostic.ts';
import { redactDiagnostics } from '../../diagnostics/redact.ts';
import {
  inOrder,
  listed,
  quote,
  reportInto,
  startOf,
  type Report,
} from '../../diagnostics/report.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { readCalls, readExpectations } from './expectations.ts';
import { botsTestedBy, pathFrom } from './find.ts';
import { readMove } from './moves.ts';
import { readSession, type TestContext } from './names.ts';
import { oneOf, readSetup } from './setup.ts';
import {
  emptySetup,
  type ScriptedReply,
  type SimulatedUser,
  type Test,
  type TestFile,
  type TestTurn,
} from './test.ts';

/**
 * Reads a test file and checks it against its bot. After an error there are no `tests`.
 * With `text`, the path is only a name to show.
 */
export function readTestFile(
  path: string,
  bot: CompiledBot,
  text?: string,
): { tests?: TestFile; diagnostics: Diagnostic[]; texts: Map<string, string> } {
  const found: Diagnostic[] = [];
  const report = reportInto(found);
  const texts = new Map<string, string>(text === undefined ? [] : [[path, text]]);
  const project = { ...projectIn(dirname(path), texts, report), hasNeighbours: false };
  const file = text === undefined ? readText(project, path) : { shown: path, text };
  const root = file && parseYaml(file, report);
  const tests = root && readRoot(root, path, { bot, project, report }, text === undefined);
  const isSound = found.every(({ severity }) => severity !== 'error');
  const diagnostics = redactDiagnostics(inOrder(found, [path]), texts);
  return { ...(tests && isSound && { tests }), diagnostics, texts };
}

function readRoot(
  root: Node,
  file: string,
  outer: TestContext,
  isOnDisk: boolean,
): TestFile | undefined {
  const { report } = outer;
  if (root.kind === 'mapping') validate({ node: root, name: 'a test file' }, 'test', report);
  if (!field(root, 'tests') && !field(root, 'users')) {
    report.error({
      code: 'no-tests',
      message: 'this file has no "tests"',
      span: startOf(file),
      remedy:
        'start with one, like this:\ntests:\n  - name: greets\n    turns:\n      - says: Hello!',
    });
    return undefined;
  }
  if (isOnDisk && !hasOneBot(root, file, outer)) return undefined;

  const setup = readSetup(root, emptySetup(), outer);
  const reading = { ...outer, alone: setup.agent };
  const shared = { setup, always: readExpectations(field(root, 'always'), reading) };
  const tests = mappingsIn(field(root, 'tests')).map((node) => readTest(node, shared, reading));
  reportDuplicateNames(tests, report);
  const users = mappingsIn(field(root, 'users')).map((node) => readUser(node, reading));
  return { file, tests, users, ...shared };
}

/** Against the wrong bot, every name in the file would be one more error. */
function hasOneBot(root: Node, file: string, { bot, project, report }: TestContext): boolean {
  const written = textOf(field(root, 'bot'));
  if (written && kindOf(pathFrom(file, written.text)) === undefined) {
    report.error({ code: 'missing-file', ...missingPath(project, written) });
    return false;
  }
  const names = botsTestedBy(file, bot.folder).map((entry) => basename(entry));
  if (names.length < 2) return true;
  report.error({
    code: 'several-entries',
    message: `these tests could be for ${listed(names, 'or')}`,
    span: written?.span ?? startOf(file),
    remedy: `name the bot's file, relative to this one, as in "bot: ${names[0] ?? ''}"`,
  });
  return false;
}

function readTest(node: Node, shared: Pick<Test, 'setup' | 'always'>, outer: TestContext): Test {
  const setup = readSetup(node, shared.setup, outer);
  const reading = { ...outer, alone: setup.agent };
  const { text: name = '', span } = textOf(field(node, 'name')) ?? { span: node.span };
  const always = [...shared.always, ...readExpectations(field(node, 'always'), reading)];
  const turns = itemsOf(field(node, 'turns')).map((turn, index) =>
    readTurn(turn, index === 0, reading, setup.hostile),
  );
  const expected = [...always, ...turns.flatMap(({ expectations }) => expectations)];
  if (turns.length > 0 && expected.length === 0) {
    reading.report.warning({
      code: 'expects-nothing',
      message: `${quote(name)} expects nothing, so it passes whatever the bot says`,
      span,
      remedy: 'add an expectation to a turn, such as "says", "contains" or "calls"',
    });
  }
  return { name, span, setup, turns, always };
}

function readUser(node: Node, reading: TestContext): SimulatedUser {
  const manner = textOf(field(node, 'manner'))?.text;
  return {
    span: node.span,
    goal: textOf(field(node, 'goal'))?.text ?? '',
    ...(manner !== undefined && { manner }),
    ...(field(node, 'session') && { session: readSession(field(node, 'session'), reading) }),
    reached: readExpectations(field(node, 'reached'), reading),
  };
}

/** A recording knows a test by its name. */
function reportDuplicateNames(tests: Test[], report: Report): void {
  const firsts = new Map<string, Span>();
  for (const { name, span } of tests) {
    if (!span || name === '') continue;
    const first = firsts.get(name);
    if (first) {
      const message = `there is already a test ${quote(name)}, on line ${first.line}`;
      report.error({ code: 'duplicate-test', message, span, remedy: 'rename one of the two' });
    } else {
      firsts.set(name, span);
    }
  }
}

function mappingsIn(node: Node | undefined): Node[] {
  return itemsOf(node).filter(({ kind }) => kind === 'mapping');
}

function readTurn(node: Node, isFirst: boolean, reading: TestContext, isHostile = false): TestTurn {
  const { span } = node;
  const move = readMove(node, reading);
  if (move.kind === 'start' && !isFirst && node.kind === 'mapping') {
    reading.report.error({
      code: 'missing-move',
      message: 'the user does nothing in this turn',
      span,
      remedy:
        'add a move, such as "user", "click" or "wait", or remove the "- " to join it to the turn above',
    });
  }
  const model = itemsOf(field(node, 'model')).map((reply) =>
    readReply(reply, { ...reading, isHostile }),
  );
  // Beside `event`, `args` are the event's own.
  const expectations = readExpectations(node, reading, move.kind === 'event' ? 'args' : undefined);
  return { span, move, model, expectations };
}

function readReply(node: Node, reading: TestContext): ScriptedReply {
  const { span } = node;
  if (node.kind === 'scalar') return { span, text: node.text, calls: [] };
  const { key, value } =
    oneOf(node, ['text', 'answer'], 'keep one of the two', reading.report) ?? {};
  const isJson = value && key?.text === 'answer';
  // The runtime's tools take a prefix where the bot has one of the same name.
  const runtimeTools = ['finish', 'hand_off'].flatMap((name) =>
    reading.bot.tools.has(name) ? [`troupe_${name}`] : [name],
  );
  return {
    span,
    text: isJson ? JSON.stringify(toJson(value)) : (textOf(value)?.text ?? ''),
    ...(isJson && { isAnswer: true }),
    calls: readCalls(field(node, 'calls'), reading, runtimeTools).map(({ call }) => call),
  };
}
