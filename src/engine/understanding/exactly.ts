import { isSameWording } from '../../spec/terms.ts';
import type { State } from '../state.ts';
import { heardOffline, requestOffline } from './offline.ts';
import { verdicts, type Meaning, type Situation } from './situation.ts';

/** The meanings that need no model: a click, or something that the author wrote, word for word. */
export function understandExactly(state: State, situation: Situation): Meaning | undefined {
  const { text, isClick, task, options } = situation;
  const isSaid = (example: string): boolean => isSameWording(example, text);

  if (task) {
    const { claims, args, clicks } = task.openings;
    const made = claims.filter(({ examples }) => examples.some(isSaid)).map(({ id }) => id);
    const hasNothingToLearn = claims.length + args.length + options.length === 0;
    if (made.length > 0 || hasNothingToLearn || (isClick && clicks.some(isSaid))) {
      const heard = { args: {}, claims: verdicts(task.openings, made) };
      return { intent: 'continue', heard, requests: [] };
    }
  }

  const [only, ...others] = options.filter(
    ({ agent, passages, openings }) =>
      agent.examples.some(isSaid) ||
      passages.some(({ question }) => question !== undefined && isSaid(question)) ||
      (isClick && openings.clicks.some(isSaid)),
  );
  if (only && others.length === 0) {
    return { intent: 'route', requests: [requestOffline(state, only, text)] };
  }
  if (!task || !isClick) return undefined;
  return { intent: 'continue', heard: heardOffline(state, task, text), requests: [] };
}
