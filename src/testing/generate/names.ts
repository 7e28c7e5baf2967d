import type { SourceText } from '../../program/source-text.ts';
import type { CoveragePoint } from '../coverage/coverage.ts';

const MOST_NAMED = 2;
const LONGEST = 70;

/** A test's name, from the points that it is kept for, in the order in which it reaches them. */
export function nameFor(points: CoveragePoint[], wording: SourceText): string {
  const branches = points.filter(({ kind }) => kind === 'branch' || kind === 'guard');
  const last = branches.at(-1) ?? points.at(-1);
  if (!last) return '';
  if (last.kind === 'route') return `${last.agent}: ${describe(last, wording)}`;
  const own = branches.filter(({ agent }) => agent === last.agent);
  // That an earlier arm of a chain was passed over goes without saying.
  const telling = own.filter((each) => each === last || (each.kind === 'branch' && each.taken));
  const ways = telling.slice(-MOST_NAMED).map((each) => describe(each, wording));
  return `${last.agent}: ${ways.join(', then ') || 'runs its steps'}`;
}

/** What happens at a route or a branch, in the author's words. */
export function describe(point: CoveragePoint, wording: SourceText): string {
  if (point.kind === 'route') return `routes to ${point.to}`;
  const brief = (text: string): string => {
    const line = Array.from(text.replace(/\s+/g, ' ').trim());
    return line.length > LONGEST ? `${line.slice(0, LONGEST).join('')}…` : line.join('');
  };
  if (point.kind === 'guard')
    return `${point.taken ? 'when' : 'unless'} ${brief(wording.of(point.condition))}`;
  if (point.kind === 'agent') return 'this event';
  if (point.kind !== 'branch') return 'this step';
  const { step, taken } = point;
  if (step.op === 'branch')
    return `${taken ? 'when' : 'unless'} ${brief(wording.of(step.condition))}`;
  if (step.op === 'ask') return `${taken ? 'accepts' : 'refuses'} an answer for ${step.name}`;
  if (step.op === 'awaitEvent') return `${step.event} ${taken ? 'comes in time' : 'never comes'}`;
  if (step.op === 'escalate' || step.op === 'work')
    return taken ? 'a person comes' : 'no one comes';
  const [jump = ''] = wording.at(step.span).split('\n');
  return `${brief(jump)} ${taken ? 'jumps' : 'runs out of tries'}`;
}
