import { quote } from '../../diagnostics/report.ts';
import type { Json, JsonSchema } from '../../json/json.ts';
import { formatValue } from '../analysis/values.ts';
import {
  all,
  any,
  assuming,
  conditionAsText,
  implies,
  probesFor,
  sessionSubject,
  testsIn,
  type Condition,
} from '../trust/conditions.ts';
import type { Audit, Source } from './format.ts';
import { distrustOf, named, widening, type Weakening, type Widening } from './widening.ts';

/* Changes to session values, and to the other values that a bot's decisions rely on. */

/** The steps that give one value, in two audits. */
interface Change {
  subject: string;
  /** Only a session value has one. */
  type?: JsonSchema;
  was: Source[];
  is: Source[];
}

export function ofValues(before: Audit, now: Audit, weakening: Weakening): Widening[] {
  const ofSession = now.session.flatMap((value) => {
    const { name, type, writers } = value;
    const [subject, earlier] = [sessionSubject(name), named(before.session, name)];
    const was = earlier?.writers ?? [];
    const step = (each: (typeof writers)[number]): Source => ({
      ...each,
      does: `sets ${quote(subject)} to ${each.value}`,
    });
    const lessTrusted = writers.filter(({ agent, value, from }) => {
      const same = was.filter((each) => each.agent === agent && each.value === value);
      return same.length > 0 && same.every((each) => distrustOf(from) > distrustOf(each.from));
    });
    return [
      ...lessTrusted.map((each) =>
        widening('new-writer', `${inWords(step(each))}, which now comes from a tool`),
      ),
      ...ofSources({ subject, type, was: was.map(step), is: writers.map(step) }, now, weakening),
    ];
  });
  // A value that only one audit has shows as a change in whatever reads it.
  const ofOthers = now.reliesOn.flatMap(({ name, from, sources }) => {
    const earlier = named(before.reliesOn, name);
    if (!earlier) return [];
    const message = `${quote(name)} can now come from a ${from.at(-1) ?? ''}`;
    return [
      ...(distrustOf(from) > distrustOf(earlier.from) ? [widening('less-trusted', message)] : []),
      ...ofSources({ subject: name, was: earlier.sources, is: sources }, now, weakening),
    ];
  });
  return [...ofDeclarations(before, now), ...ofSession, ...ofOthers];
}

function inWords({ agent, does }: Source): string {
  return `${quote(agent)} ${does}`;
}

function ofDeclarations(before: Audit, now: Audit): Widening[] {
  const found: Widening[] = [];
  const add = (kind: string, message: string): void => void found.push({ kind, message });
  const args = now.tools.flatMap(({ callers }) => callers.flatMap((each) => each.arguments));
  for (const { name, identity, type } of before.session) {
    const [subject, value] = [sessionSubject(name), named(now.session, name)];
    const label = quote(subject);
    if (identity && !value?.identity) {
      add('identity-dropped', `a change of ${label} no longer makes the bot forget the customer`);
    }
    const [was, is] = [type.default ?? null, value?.type.default ?? null];
    if (!value || JSON.stringify(was) === JSON.stringify(is)) continue;
    const isPassed = args.some((arg) => arg.session === name);
    if (isPassed || mayPassMore(conditionsIn(now, subject), subject, is, was)) {
      add('changed-default', `${label} starts as ${formatValue(is)}, not ${formatValue(was)}`);
    }
  }
  return found;
}

function ofSources(change: Change, now: Audit, weakening: Weakening): Widening[] {
  const { subject, type, was, is } = change;
  const like = (source: Source, among: Source[]): Condition[] =>
    among.flatMap((each) => (inWords(each) === inWords(source) ? each.when : []));
  const conditions = conditionsIn(now, subject);
  const tests = conditions.flatMap(testsIn).filter((test) => test.subject === subject);
  const others = probesFor(tests, type);
  const onlyCloses = ({ fixed }: Source): boolean =>
    fixed !== undefined &&
    others.some((other) => mayPassMore(conditions, subject, other, fixed)) &&
    !others.some((other) => mayPassMore(conditions, subject, fixed, other));
  const isReset = (source: Source): boolean =>
    onlyCloses(source) ||
    (source.fixed !== undefined && [null, false, type?.default].includes(source.fixed));

  const gained = is.flatMap((source) => {
    const earlier = like(source, was);
    if (earlier.length === 0) {
      return widening(type ? 'new-writer' : 'changed-source', `${inWords(source)}, which is new`);
    }
    const loss = onlyCloses(source) ? undefined : weakening(source.when, any(earlier));
    return loss ? widening('weaker-condition', `the step where ${inWords(source)} ${loss}`) : [];
  });
  const lost = was.flatMap((source) => {
    const { agent, does, when } = source;
    const [kept, own] = [like(source, is), is.filter((each) => each.agent === agent)];
    const kind = type ? 'writer-dropped' : 'changed-source';
    if (kept.length === 0) {
      // One way to sign in may go. But a step may also have overwritten what another gave.
      const isReplaced = own.some((each) => like(each, was).length === 0);
      const matters = !isReplaced && (!type || isReset(source) || own.length > 0);
      return matters ? widening(kind, `${quote(agent)} no longer ${does}`) : [];
    }
    if (!isReset(source)) return [];
    // A new test before both a sign-in and its reset only tightens.
    const shared = kept
      .flatMap((each) => ('all' in each ? each.all : each))
      .filter((test) => own.some((each) => !isReset(each) && implies(each.when, test, new Map())));
    const given = all([named(now.agents, agent)?.when ?? all([]), ...shared]);
    const message = `${inWords(source)} only if ${conditionAsText(any(kept))}`;
    return weakening(when, any(kept), given) ? widening(kind, message) : [];
  });
  return [...gained, ...lost];
}

/** Every condition that may read a subject. */
function conditionsIn({ agents, tools, session, reliesOn }: Audit, subject: string): Condition[] {
  const guarded = [
    ...agents,
    ...tools.flatMap(({ callers }) => callers),
    ...session.flatMap(({ writers }) => writers),
    ...reliesOn.flatMap(({ sources }) => sources),
  ];
  return [...tools.map(({ requires }) => requires), ...guarded.map(({ when }) => when)].filter(
    (condition) => testsIn(condition).some((test) => test.subject.includes(subject)),
  );
}

/** Whether a subject can pass a condition with `value` that it fails with `other`. */
function mayPassMore(conditions: Condition[], subject: string, value: Json, other: Json): boolean {
  return conditions.some(
    (condition) =>
      testsIn(condition).some(
        (test) => test.subject !== subject && test.subject.includes(subject),
      ) ||
      !implies(assuming(condition, subject, value), assuming(condition, subject, other), new Map()),
  );
}
