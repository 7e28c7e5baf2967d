import { quote } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { millisecondsIn } from '../../json/duration.ts';
import { show } from '../../json/show.ts';
import type { Expression } from '../../program/expression.ts';
import type { Argument } from '../../program/instruction.ts';
import { compileValue } from '../expressions/value.ts';
import type { Scope } from '../scope.ts';
import { isEmpty, nameOf, textOf, type Node } from '../yaml/node.ts';
import { emit, option, type StepKind, type WrittenStep } from './builder.ts';
import { compileArguments } from './call.ts';

/* `wait`, `schedule` and `unschedule`. */

export const awaitStep: StepKind = {
  key: 'wait',
  options: ['args', 'within'],
  compile(step, builder) {
    const named = eventOf(step, builder.scope);
    if (!named) return;
    if (builder.scope.agent.isEvent) {
      builder.scope.report.error({
        code: 'misplaced-key',
        message:
          "an event's handler can't wait for an event, since the user's own task would wait too",
        span: step.span,
        remedy: `move what follows to the steps of ${quote(named.event)}; for a time limit, "schedule" another event`,
      });
    }
    const within = option(step, 'within');
    emit(
      builder,
      {
        op: 'awaitEvent',
        ...named,
        ...(within && { within: compileDuration(within, builder.scope) }),
        result: `agent:${named.event}`,
        tested: false,
        span: step.span,
      },
      named.event,
    );
  },
};

export const scheduleStep: StepKind = {
  key: 'schedule',
  options: ['args', 'after', 'at', 'before'],
  compile(step, builder) {
    const { scope } = builder;
    const named = eventOf(step, scope);
    const [after, at, before] = ['after', 'at', 'before'].map((key) => option(step, key));
    if (after ? (at ?? before) : !at) {
      scope.report.error({
        code: after ? 'misplaced-key' : 'missing-key',
        message: after
          ? 'this says twice when the event comes'
          : 'this does not say when the event comes',
        span: step.span,
        remedy:
          'give either "after: 1h", or "at" with a date and time, and then "before" if you like',
      });
    }
    const time = {
      ...(after && { after: compileDuration(after, scope) }),
      ...(at && { at: compileValue(at, scope) }),
      ...(before && { before: compileDuration(before, scope) }),
    };
    if (named) emit(builder, { op: 'schedule', ...named, ...time, span: step.span }, named.event);
  },
};

export const unscheduleStep: StepKind = {
  key: 'unschedule',
  options: ['args'],
  compile(step, builder) {
    const named = eventOf(step, builder.scope);
    if (named) emit(builder, { op: 'unschedule', ...named, span: step.span }, named.event);
  },
};

export function compileDuration(node: Node, scope: Scope): Expression {
  const duration = compileValue(node, scope);
  if (duration.kind !== 'literal' && duration.kind !== 'word') return duration;
  const value = duration.kind === 'word' ? duration.text : duration.value;
  // The schema has reported one that is empty.
  if (millisecondsIn(value) === undefined && !isEmpty(node)) {
    scope.report.error({
      code: 'wrong-value',
      message: `${quote(show(value))} is not a length of time`,
      span: node.span,
      remedy: 'write it with a unit, as in 30s, 5m, 1h30m or 2d, or name an arg of type "duration"',
    });
  }
  return { kind: 'literal', value, span: node.span };
}

function eventOf(step: WrittenStep, scope: Scope): { event: string; args: Argument[] } | undefined {
  const name = textOf(step.value);
  if (!name) return undefined;
  const handler = scope.agents.get(name.text);
  if (handler?.isEvent)
    return { event: name.text, args: compileArguments(option(step, 'args'), scope, handler) };

  scope.unknownCallees.add(name.text);
  const events = [...scope.agents.values()].flatMap((each) => (each.isEvent ? each.name : []));
  const remedy =
    millisecondsIn(name.text) === undefined
      ? `declare it at the top level, like this:\nevents:\n  ${name.text}:`
      : `name an event here, and put the time under "${step.key.text === 'wait' ? 'within' : 'after'}"`;
  scope.report.error({
    code: 'unknown-event',
    message: `${quote(name.text)} is not an event of this bot`,
    span: name.span,
    ...didYouMean(nameOf(name), events, remedy),
  });
  return undefined;
}
