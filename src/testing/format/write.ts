import { Document, isCollection, isScalar, isSeq, visit } from 'yaml';
import { isJsonObject, parseJson, type Json, type JsonObject } from '../../json/json.ts';
import { lengthText } from '../desk-text.ts';
import type { Expectation, ExpectedCall, Move, ScriptedReply, Setup, Test } from './test.ts';

/** Keys whose values go on one line when they are short. */
const INLINE =
  /^(args|answer|buttons|calls|confirms|contains|never_\w+|result|returns|when|session|set_session|refuses|guardrails|hides|only_confirmed|outcome)$/;
const LONGEST_INLINE = 70;

/** The text of a test file that reads back as these tests. `heading` becomes a comment. */
export function writeTests(tests: Test[], heading?: string): string {
  const document = new Document({ tests: tests.map(writeTest) }, { aliasDuplicateObjects: false });
  if (heading)
    document.commentBefore = heading
      .split(/\r\n?|\n/)
      .map((line) => ` ${line}`)
      .join('\n');
  visit(document, {
    Scalar(_, scalar) {
      // The reader takes a no-break space at the start of a line for indentation.
      if (/^ *\u00a0/m.test(String(scalar.value))) scalar.type = 'QUOTE_DOUBLE';
    },
    Pair(_, { key, value }) {
      if (!isScalar(key) || !INLINE.test(String(key.value)) || !isCollection(value)) return;
      const json = JSON.stringify(value);
      value.flow = json.length <= LONGEST_INLINE && !json.includes('\\n');
    },
  });
  const list = document.get('tests');
  for (const test of isSeq(list) ? list.items.slice(1) : [])
    if (isCollection(test)) test.spaceBefore = true;
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}

function writeTest({ name, setup, always, turns }: Test): JsonObject {
  return {
    name,
    ...writeSetup(setup),
    ...unlessEmpty('always', writeExpectations(always)),
    turns: turns.map(({ move, model, expectations }) => ({
      ...writeMove(move),
      ...(model.length > 0 && { model: oneOrList(model.map(writeReply)) }),
      ...writeExpectations(expectations),
    })),
  };
}

function writeSetup(setup: Setup): JsonObject {
  const { agent, args, session = {}, language, now, offline, hostile, tools, agents } = setup;
  const toolEntries = Object.entries(tools).map(([name, list]): [string, Json] => [
    name,
    list === 'real' ? list : oneOrList(list),
  ]);
  const agentEntries = Object.entries(agents).map(([name, { args, ...rest }]): [string, Json] => [
    name,
    { ...unlessEmpty('args', args), ...rest },
  ]);
  return {
    ...(agent !== undefined && { agent }),
    ...unlessEmpty('args', args),
    ...unlessEmpty('session', session),
    ...(language !== undefined && { language }),
    ...(now !== undefined && { now: new Date(now).toISOString().replace('.000Z', 'Z') }),
    ...(offline && { offline }),
    ...(hostile && { hostile }),
    ...unlessEmpty('tools', Object.fromEntries(toolEntries)),
    ...unlessEmpty('agents', Object.fromEntries(agentEntries)),
  };
}

function writeMove(move: Move): JsonObject {
  switch (move.kind) {
    case 'start':
      return {};
    case 'user':
      return { user: move.text };
    case 'click':
      return { click: move.title };
    case 'wait':
      return { wait: move.seconds < 60 ? move.seconds : lengthText(move.seconds) };
    case 'session':
      return { set_session: move.values };
    case 'person':
      return { person: move.text, ...(move.author !== undefined && { author: move.author }) };
    case 'take':
      return { take_over: move.author ?? true };
    case 'release':
      return { release: true };
    case 'event':
      return { event: move.name, ...unlessEmpty('args', move.args) };
  }
}

function writeReply({ text, calls }: ScriptedReply): Json {
  const answer = parseJson(text);
  const isAnswer = isJsonObject(answer) && JSON.stringify(answer) === text;
  if (!isAnswer && calls.length === 0) return text;
  return {
    ...(isAnswer ? { answer } : text !== '' && { text }),
    ...(calls.length > 0 && { calls: oneOrList(calls.map(writeCall)) }),
  };
}

/** A key can stand only once, so those of a kind are joined. */
function writeExpectations(expectations: Expectation[]): JsonObject {
  const meaningful = expectations.filter((each) => each.kind !== 'calls' || each.calls.length > 0);
  const kinds = new Set(meaningful.map(({ kind }) => kind));
  const entries = [...kinds].map((kind): [string, Json] => [
    kind,
    joined(kind, expectations.filter((each) => each.kind === kind).map(valueOf)),
  ]);
  return Object.fromEntries(entries);
}

function joined(kind: Expectation['kind'], values: Json[]): Json {
  if (['args', 'session', 'guardrails', 'only_if', 'outcome'].includes(kind))
    return Object.fromEntries(values.filter(isJsonObject).flatMap((each) => Object.entries(each)));
  if (kind === 'max_model_calls') return Math.min(...values.map(Number));
  const isList = [
    'contains',
    'never_contains',
    'matches',
    'holds',
    'calls',
    'never_calls',
    'judge',
    'refuses',
    'only_confirmed',
    'hides',
  ];
  return isList.includes(kind) ? oneOrList(values.flat()) : (values.at(-1) ?? null);
}

function valueOf(expectation: Expectation): Json {
  switch (expectation.kind) {
    case 'says':
      return oneOrList(expectation.messages);
    case 'contains':
    case 'never_contains':
    case 'holds':
    case 'error':
      return expectation.text;
    case 'matches': {
      const flags = expectation.pattern.flags.replace(/[^ims]/g, '');
      return `${flags && `(?${flags})`}${expectation.pattern.source}`;
    }
    case 'buttons':
      return expectation.titles;
    case 'agent':
    case 'hides':
      return expectation.name;
    case 'args':
    case 'session':
      return { [expectation.name]: expectation.value };
    case 'guardrails':
      return { [expectation.name]: expectation.verdict };
    case 'only_if':
      return { [expectation.name]: expectation.text };
    case 'only_confirmed':
      return expectation.tool;
    case 'keeps_policies':
      return true;
    case 'calls':
      return expectation.calls.map(writeCall);
    case 'never_calls':
    case 'confirms':
    case 'refuses':
      return writeCall(expectation.call);
    case 'result':
      return expectation.value;
    case 'ends':
      return expectation.ends;
    case 'escalated':
      return expectation.to;
    case 'outcome':
      return { [expectation.agent]: expectation.outcome };
    case 'max_model_calls':
      return expectation.most;
    case 'judge':
      return expectation.statement;
  }
}

function writeCall({ tool, args }: ExpectedCall): Json {
  return Object.keys(args).length > 0 ? { [tool]: args } : tool;
}

function oneOrList(items: Json[]): Json {
  const [only] = items;
  return only !== undefined && items.length === 1 ? only : items;
}

function unlessEmpty(key: string, value: JsonObject): JsonObject {
  return Object.keys(value).length > 0 ? { [key]: value } : {};
}
