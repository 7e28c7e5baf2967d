import type { Json } from '../../json/json.ts';
import { instructionAt } from '../../program/bot.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { writeArg } from '../args.ts';
import { BOUNDS } from '../bounds.ts';
import { evaluate } from '../evaluate.ts';
import type { TurnEvent } from '../events.ts';
import { stepOf, warnOfItem } from '../loop.ts';
import { advance, goTo, placeOf, type Place } from '../place.ts';
import { say } from '../speech.ts';
import { failAt } from '../stack.ts';
import { draftOf, type Loop } from '../state.ts';
import { newTurn, type Progress, type Turn } from '../turn.ts';
import { leaveFootprint, variablesUsedBy } from '../undo-log.ts';

type Each = InstructionOf<'each'>;
type Interpret = (turn: Turn) => Promise<void>;

/** The `for` step. */
export async function each(
  turn: Turn,
  place: Place,
  step: Each,
  interpret: Interpret,
): Promise<Progress> {
  const { frame } = place;
  const items = evaluate(turn.state, step.items) ?? [];
  if (!Array.isArray(items) || items.length > BOUNDS.items) {
    const cause = `"for" takes a list of up to ${BOUNDS.items} items, and this is none.`;
    return failAt(turn, place, step, cause);
  }
  leaveFootprint(turn, place, step, { uses: variablesUsedIn(turn, place, step) });
  if (step.concurrency > 1) return runSideBySide(turn, place, step, items, interpret);
  const loop: Loop = { at: step.id, items, results: [], first: 0, depth: frame.returns.length };
  frame.loops = [...frame.loops.filter(({ at }) => at !== step.id), loop];
  return startItem(turn, place, step, loop);
}

/** A correction of what the items read takes the whole loop again, not only its last item. */
function variablesUsedIn({ bot }: Turn, { agent, index }: Place, step: Each): string[] {
  const body = agent.program.slice(index + 1, step.end + 1);
  const own = body.flatMap((inner) => ('variable' in inner ? inner.variable : []));
  const read = body
    .flatMap((inner) => variablesUsedBy(bot, inner))
    .filter((variable) => variable !== step.variable && !own.includes(variable));
  return [...new Set([...variablesUsedBy(bot, step), ...read])];
}

/** The end of the steps under `do`. */
export function nextItem(
  turn: Turn,
  place: Place,
  { start, collect }: InstructionOf<'nextItem'>,
): Progress {
  const { id } = instructionAt(place.agent, start);
  const loop = place.frame.loops.find(({ at }) => at === id);
  const step = loop && stepOf(place, loop);
  // A `next` has led into the loop from outside.
  if (!loop || !step) return advance(place);
  loop.results.push(collect && !loop.hasFailed ? evaluate(turn.state, collect) : null);
  delete loop.hasFailed;
  return step.concurrency > 1 ? 'wait' : startItem(turn, { ...place, index: start }, step, loop);
}

function startItem(turn: Turn, place: Place, step: Each, loop: Loop): Progress {
  const item = loop.items[loop.results.length];
  if (item === undefined) {
    place.frame.loops = place.frame.loops.filter((other) => other !== loop);
    return conclude(turn, place, step, loop.results);
  }
  turn.counts.items += 1;
  const complaint = writeArg(turn, step.variable, item, 'bot');
  if (complaint === undefined) return advance(place);
  return failAt(turn, { ...place, index: step.end }, step, complaint);
}

function conclude(turn: Turn, place: Place, step: Each, results: Json[]): Progress {
  const complaint = step.into === undefined ? undefined : writeArg(turn, step.into, results, 'bot');
  return complaint === undefined ? goTo(place, step.end + 1) : failAt(turn, place, step, complaint);
}

/** Each item runs on its own copy of the conversation. Only its words and its result come back. */
async function runSideBySide(
  turn: Turn,
  place: Place,
  step: Each,
  items: Json[],
  interpret: Interpret,
): Promise<Progress> {
  const runs: ItemRun[] = [];
  const queue = items.entries();
  const calls = turn.counts.toolCalls;
  let hasThrown = false;
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (hasThrown || runs.some(({ result }) => result === undefined)) return;
      const fork = forkOf(turn, `${turn.callPrefix}${calls}.${index}.`);
      try {
        runs[index] = await runItem(fork, step, { items: [item], first: index }, interpret);
      } catch (error) {
        hasThrown = true;
        throw error;
      }
    }
  };
  // Nothing may still be running when the turn ends, so even a failure waits for the rest.
  const workers = await Promise.allSettled(Array.from({ length: step.concurrency }, work));
  turn.counts.toolCalls += 1;
  turn.hasActed = true;
  for (const { messages } of runs.flat()) {
    for (const { agent, text, sources } of messages) say(turn, agent, text, { sources });
  }
  for (const worker of workers) if (worker.status === 'rejected') throw worker.reason;

  const failed = runs.findIndex(({ result }) => result === undefined);
  if (failed < 0)
    return conclude(
      turn,
      place,
      step,
      runs.map(({ result }) => result ?? null),
    );
  warnOfItem(turn, step, failed, runs[failed]?.cause ?? '');
  return failAt(turn, place, step, `Item ${failed + 1} failed, so the loop stopped.`);
}

interface Fork {
  turn: Turn;
  messages: Extract<TurnEvent, { type: 'message' }>[];
}

interface ItemRun extends Pick<Fork, 'messages'> {
  /** Undefined if it did not get to the end of its steps. */
  result: Json | undefined;
  cause: string;
}

function forkOf(parent: Turn, callPrefix: string): Fork {
  const messages: Fork['messages'] = [];
  const emit = (event: TurnEvent): void => {
    if (event.type === 'usage') parent.counts.modelCalls += 1;
    if (event.type === 'error') parent.failed = true;
    if (event.type === 'message') messages.push(event);
    else if (!['arg', 'finish', 'delta', 'confirmation'].includes(event.type)) parent.emit(event);
  };
  const state = draftOf({ ...parent.state, stack: parent.state.stack.slice(-1) });
  const turn = newTurn({ ...parent, emit }, state, parent.reader);
  parent.counts.items += 1;
  turn.counts.tokens = parent.counts.tokens;
  return { turn: { ...turn, callPrefix, apologised: true }, messages };
}

async function runItem(
  { turn, messages }: Fork,
  step: Each,
  start: Pick<Loop, 'items' | 'first'>,
  interpret: Interpret,
): Promise<ItemRun> {
  const loop: Loop = { ...start, at: step.id, results: [], depth: 0 };
  const [frame] = turn.state.stack;
  if (!frame) throw new Error('A loop runs in a frame');
  Object.assign(frame, { entry: 'called', returns: [], queue: [], loops: [loop] });
  startItem(turn, placeOf(turn.bot, frame), step, loop);
  await interpret(turn);
  const { error } = turn.state.results[`agent:${frame.agent}`] ?? {};
  return {
    messages,
    result: loop.results[0],
    cause: typeof error === 'string' ? error : 'it left the loop, or waited for the user',
  };
}
