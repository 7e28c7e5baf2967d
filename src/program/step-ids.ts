import { append, groupBy, memo, shortHash } from '../collections.ts';
import type { Agent } from './bot.ts';
import { effectsOf } from './effects.ts';
import type { Instruction } from './instruction.ts';

/*
 * A step's id is `KIND@CONTENT#N`. The kind is its subflow, its op, the name that it acts on and its condition. The
 * content is a hash of all that the author wrote in it, and N counts steps that are the same in both.
 * So an id survives every edit but one to the step itself, and never comes to mean another step.
 */

/** These keys hold positions, which change when other steps do. */
const POSITIONAL = new Set(
  'id ordinal span nextKey to otherwise start end tested testsDeclined testsRefused hasElse leavesMessage'.split(
    ' ',
  ),
);

/** Completes the ids of a program whose instructions each have their kind as their id. */
export function assignIds(program: Instruction[]): void {
  const counts = new Map<string, number>();
  for (const [index, step] of program.entries()) {
    // A `user` step has no words of its own, so it goes by the question before it.
    const before = program[index - 1];
    const content = step.op === 'wait' && before?.op === 'say' ? before : step;
    // With another condition it is another step, and no mere rewording.
    const { condition } = effectsOf(step);
    const stem = `${step.id}${condition ? `?${hashOf(condition)}` : ''}@${hashOf(content)}`;
    const count = (counts.get(stem) ?? 0) + 1;
    counts.set(stem, count);
    step.id = `${stem}#${count}`;
  }
}

function hashOf(part: object): string {
  return shortHash(JSON.stringify(part, withoutPositions));
}

function withoutPositions(key: string, value: unknown): unknown {
  if (POSITIONAL.has(key)) return undefined;
  return value instanceof RegExp ? value.source : value;
}

/** The ids of an agent's steps in order. A frame keeps it, to find its place after an edit. */
export const outlineOf = memo(({ program }: Agent) => program.map(({ id }) => id).join('\n'));

/** How an agent's program relates to the one that an outline was made from. */
export interface ProgramEdit {
  /** The id that a step has now, if it is unchanged or was reworded in place. */
  idOf: (id: string) => string | undefined;
  /** Whether a step that does more than speak is new before this one, or has moved past it. */
  isOutOfOrder: (id: string) => boolean;
  /** Whether the step that has this id today was not there. */
  isNew: (id: string) => boolean;
  /** Whether nothing has changed but the bot's words. */
  isWordingOnly: boolean;
}

export function compareOutline(outline: string, { program }: Agent): ProgramEdit {
  const before = outline.split('\n');
  const after = program.map(({ id }) => id);
  const ids = matchIds(before, after);
  const earlierIndex = new Map(before.map((id, index) => [ids.get(id), index]));
  const acting = program.filter(isActing);
  return {
    idOf: (id) => ids.get(id),
    isNew: (id) => !earlierIndex.has(id),
    isOutOfOrder(id) {
      const [then, now] = [before.indexOf(id), after.indexOf(ids.get(id) ?? '')];
      return acting
        .filter((step) => subflowOf(step.id) === subflowOf(id))
        .some((step) => {
          const wasBefore = (earlierIndex.get(step.id) ?? Infinity) < then;
          return wasBefore !== program.indexOf(step) < now;
        });
    },
    isWordingOnly: acting.every(({ id, op }) =>
      op === 'wait' ? earlierIndex.has(id) : before.includes(id),
    ),
  };
}

/** Whether the author wrote it, and it does more than speak. */
export function isActing({ implied, op }: Instruction): boolean {
  return !implied && op !== 'say';
}

/** Pairs the steps that are unchanged, and then those of one kind that follow the same such step. */
function matchIds(before: string[], after: string[]): Map<string, string> {
  const [was, is] = [groupBy(before, stemOf), groupBy(after, stemOf)];
  // If a step has gained or lost a twin, its count no longer tells which of them it is.
  const isUnchanged = (id: string): boolean =>
    was.get(stemOf(id))?.length === is.get(stemOf(id))?.length;
  const changedIn = (ids: string[]): Map<string, string[]> => {
    const groups = new Map<string, string[]>();
    let anchor = '';
    for (const id of ids) {
      if (isUnchanged(id)) anchor = id;
      else append(groups, `${anchor}\n${kindOf(id)}`, id);
    }
    return groups;
  };

  const pairs = new Map(before.filter(isUnchanged).map((id) => [id, id]));
  const candidates = changedIn(after);
  for (const [place, ids] of changedIn(before)) {
    const reworded = candidates.get(place);
    if (reworded?.length !== ids.length) continue;
    for (const [at, id] of ids.entries()) pairs.set(id, reworded[at] ?? id);
  }
  // A `user` step and the question before it are one, whatever else is said around them.
  for (const [at, id] of before.entries()) {
    const [question, now] = [before[at - 1], after[after.indexOf(pairs.get(id) ?? '') - 1]];
    if (id.includes('/wait@') && question?.includes('/say@') && now?.includes('/say@')) {
      pairs.set(question, now);
    }
  }
  return pairs;
}

export function kindOf(id: string): string {
  return id.slice(0, id.lastIndexOf('@'));
}

function stemOf(id: string): string {
  return id.slice(0, id.lastIndexOf('#'));
}

export function subflowOf(id: string): string {
  return id.slice(0, id.indexOf('/'));
}
