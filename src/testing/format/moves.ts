import {
  booleanOf,
  entriesOf,
  field,
  isEmpty,
  numberOf,
  textOf,
  type Node,
} from '../../compiler/yaml/node.ts';
import { quote, type Report } from '../../diagnostics/report.ts';
import { millisecondsIn } from '../../json/duration.ts';
import { parseEvent } from '../../program/events.ts';
import { checkAuthor } from '../../runtime/conversation.ts';
import { UsageError } from '../../runtime/errors.ts';
import { readArgs, readSession, reportUnknown, type TestContext } from './names.ts';
import { oneOf } from './setup.ts';
import type { Move } from './test.ts';

const MOVES = ['user', 'click', 'wait', 'set_session', 'person', 'take_over', 'release', 'event'];

export function readMove(turn: Node, reading: TestContext): Move {
  const { report } = reading;
  const entry = oneOf(turn, MOVES, 'a turn has one move: start the next turn with "- "', report);
  const author = entriesOf(turn).find(({ key }) => key.text === 'author');
  if (author && entry?.key.text !== 'person') {
    report.error({
      code: 'conflicting-keys',
      message: '"author" names who writes "person", and this turn has none',
      span: author.key.span,
      remedy: 'remove it. To take over without a word, write "take_over: NAME"',
    });
  }
  if (!entry) return { kind: 'start' };
  const { key, value } = entry;
  const text = textOf(value)?.text ?? '';
  switch (key.text) {
    case 'set_session':
      return { kind: 'session', values: isEmpty(value) ? null : readSession(value, reading) };
    case 'user':
      return { kind: 'user', text };
    case 'click':
      return { kind: 'click', title: text };
    case 'person':
      // The schema speaks for no text at all.
      if (text !== '' && text.trim() === '') reportBlank(value, report);
      return { kind: 'person', text, ...readAuthor(author?.value, report) };
    case 'take_over':
      if (booleanOf(value) === false) reportFalse(key.text, value, report);
      return { kind: 'take', ...(!booleanOf(value) && readAuthor(value, report)) };
    case 'release':
      if (booleanOf(value) === false) reportFalse(key.text, value, report);
      return { kind: 'release' };
    case 'event':
      return readEvent(value, field(turn, 'args'), reading);
    default:
      return { kind: 'wait', seconds: readSeconds(value, report) };
  }
}

function reportFalse(key: string, { span }: Node, report: Report): void {
  const message = `${quote(key)} is a move, so it can't be false`;
  const remedy = 'write "true", or remove the turn. To expect the bot, write "escalated: false"';
  report.error({ code: 'wrong-value', message, span, remedy });
}

function reportBlank({ span }: Node, report: Report): void {
  const remedy = 'write their words. To take over without a word, write "take_over: NAME"';
  report.error({ code: 'wrong-value', message: '"person" has no text', span, remedy });
}

function readAuthor(node: Node | undefined, report: Report): { author?: string } {
  const name = textOf(node);
  if (!name) return {};
  try {
    return { author: checkAuthor(name.text) };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    report.error({
      code: 'wrong-value',
      message: `${quote(name.text)} is not a person's name`,
      span: name.span,
      remedy: 'write one line of 1 to 100 characters',
    });
    return {};
  }
}

function readSeconds(node: Node, report: Report): number {
  const written = textOf(node);
  const seconds = numberOf(node) ?? (millisecondsIn(written?.text ?? null) ?? 0) / 1000;
  // The schema speaks for a number.
  if (seconds <= 0 && typeof written?.value === 'string') {
    report.error({
      code: 'wrong-value',
      message: `${quote(written.text)} is not a length of time`,
      span: written.span,
      remedy: 'write a number of seconds, or a length such as 5m, 1h30m or 2d',
    });
  }
  return seconds;
}

function readEvent(node: Node, given: Node | undefined, outer: TestContext): Move {
  const { bot, report } = outer;
  const written = textOf(node);
  const name = written?.text ?? '';
  if (!written || !bot.events.includes(name)) {
    if (written) reportUnknown('name', written, 'an event of this bot', bot.events, report);
    return { kind: 'event', name, args: {} };
  }
  const noted = { hasFault: false };
  const error: Report['error'] = (problem) => {
    noted.hasFault = true;
    report.error(problem);
  };
  const reading = { ...outer, report: { ...report, error } };
  const values = readArgs(given, reading, { mustFit: true, owner: name });
  const args = Object.fromEntries(values.map(({ key, value }) => [key.text, value]));
  const parsed = parseEvent(bot, name, args);
  if ('error' in parsed && !noted.hasFault) {
    report.error({
      code: 'wrong-value',
      message: parsed.error.replace(/^The/, 'the').replace(/\.$/, ''),
      span: written.span,
      remedy: 'give the event\'s values under "args", beside "event"',
    });
  }
  return { kind: 'event', name, args };
}
