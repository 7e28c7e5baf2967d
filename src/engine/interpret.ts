import { show } from '../json/show.ts';
import { instructionAt } from '../program/bot.ts';
import type { Instruction, InstructionOf } from '../program/instruction.ts';
import { ask } from './agents/ask.ts';
import { callAgent, callSubflow, callTool } from './agents/call.ts';
import { startRequest } from './agents/dispatch.ts';
import { each, nextItem } from './agents/each.ts';
import { route } from './agents/ensemble.ts';
import { settleClaims, wait } from './agents/flow.ts';
import { answer } from './agents/kb.ts';
import { converse } from './agents/llm.ts';
import { runScript } from './agents/script.ts';
import { writeArg } from './args.ts';
import { BOUNDS } from './bounds.ts';
import { TurnError } from './errors.ts';
import { evaluate, evaluateText, holds } from './evaluate.ts';
import { advance, goTo, placeOf, type Place } from './place.ts';
import { speak } from './speech.ts';
import { failAt, returnFrom } from './stack.ts';
import { traceStep } from './trace.ts';
import type { Progress, Turn } from './turn.ts';
import { doneBefore, leaveFootprint } from './undo-log.ts';

/** Runs the agent on top of the stack until one waits for the user, or none is left. */
export async function interpret(turn: Turn): Promise<void> {
  const { stack } = turn.state;
  for (let count = 1, frame = stack.at(-1); frame; count += 1, frame = stack.at(-1)) {
    turn.signal.throwIfAborted();
    const place = placeOf(turn.bot, frame);
    const instruction = instructionAt(place.agent, place.index);
    if (
      count > BOUNDS.instructions + 100 * Math.min(turn.counts.items, BOUNDS.items) ||
      stack.length + frame.returns.length > BOUNDS.callDepth
    ) {
      throw runaway(turn, instruction);
    }

    const isRouting = instruction.op === 'work' && place.agent.type === 'ensemble';
    const request = frame.interrupted || isRouting ? frame.queue.shift() : null;
    if (request) await startRequest(turn, request);
    else if ((await execute(turn, place, instruction)) === 'wait') return;
  }
}

function execute(turn: Turn, place: Place, instruction: Instruction): Progress | Promise<Progress> {
  traceStep(turn, place, instruction);
  switch (instruction.op) {
    case 'say':
      return sayStep(turn, place, instruction);
    case 'ask':
      return ask(turn, place, instruction);
    case 'wait':
      return wait(turn, place, instruction);
    case 'branch':
      return branch(turn, place, instruction);
    case 'jump':
      return jump(turn, place, instruction);
    case 'set':
      return set(turn, place, instruction);
    case 'each':
      return each(turn, place, instruction, interpret);
    case 'nextItem':
      return nextItem(turn, place, instruction);
    case 'callTool':
      return callTool(turn, place, instruction);
    case 'callAgent':
      return callAgent(turn, place, instruction);
    case 'callSubflow':
      return callSubflow(turn, place, instruction);
    case 'return': {
      const result = instruction.message ? evaluate(turn.state, instruction.message) : null;
      const { status } = instruction;
      returnFrom(turn, place, {
        status,
        message: show(result),
        ...(status === 'success' && result !== null && { fields: { result } }),
      });
      return 'go-on';
    }
    case 'work':
      return work(turn, place);
  }
}

function work(turn: Turn, place: Place): Promise<Progress> {
  const { agent } = place;
  switch (agent.type) {
    case 'llm':
      return converse(turn, { ...place, agent });
    case 'ensemble':
      return route(turn, { ...place, agent });
    case 'kb':
      return answer(turn, { ...place, agent });
    case 'script':
      return runScript(turn, { ...place, agent });
    case 'flow':
      throw new Error(`The flow "${agent.name}" has only its steps`);
  }
}

async function branch(
  turn: Turn,
  place: Place,
  instruction: InstructionOf<'branch'>,
): Promise<Progress> {
  await settleClaims(turn, place, instruction.condition);
  leaveFootprint(turn, place, instruction);
  const taken = holds(turn.state, instruction.condition) && takeTry(place, instruction);
  traceStep(turn, place, instruction, taken);
  return taken ? advance(place) : goTo(place, instruction.otherwise);
}

function jump(turn: Turn, place: Place, instruction: InstructionOf<'jump'>): Progress {
  const taken = takeTry(place, instruction);
  if (instruction.tries !== undefined) traceStep(turn, place, instruction, taken);
  if (!taken) return advance(place);
  if (instruction.leavesSubflows) place.frame.returns = [];
  return goTo(place, instruction.to);
}

function takeTry({ frame }: Place, { id, tries }: InstructionOf<'branch' | 'jump'>): boolean {
  if (tries === undefined) return true;
  const used = frame.tries[id] ?? 0;
  if (used < tries) frame.tries[id] = used + 1;
  return used < tries;
}

function sayStep(turn: Turn, place: Place, step: InstructionOf<'say'>): Progress {
  const text = evaluateText(turn.state, step.text);
  const buttons = step.buttons.map((title) => evaluateText(turn.state, title));
  const isQuestion = instructionAt(place.agent, place.index + 1).op === 'wait';
  if (!doneBefore(place.frame, step, text) || isQuestion) {
    speak(turn, place.agent.name, { text, buttons });
  }
  leaveFootprint(turn, place, step, { done: { inputs: text } });
  return advance(place);
}

function set(turn: Turn, place: Place, step: InstructionOf<'set'>): Progress {
  const { variable } = step;
  const { value, from } = turn.state.values[variable] ?? { value: null, from: 'bot' };
  const complaint = writeArg(turn, variable, evaluate(turn.state, step.value), 'bot');
  if (complaint === undefined) {
    leaveFootprint(turn, place, step, { undo: { variable, value, from } });
    return advance(place);
  }
  return failAt(turn, place, step, complaint);
}

/** Drops the tasks that ran away, or the next message would run into the same loop. */
function runaway(turn: Turn, { span }: Instruction): TurnError {
  const { stack } = turn.state;
  const routed = stack.findIndex(({ entry }) => entry === 'routed');
  stack.length = Math.max(routed, 0);
  return new TurnError(
    `${span.file}:${span.line}:${span.column}: the bot went round here without waiting for the user, past ${BOUNDS.instructions} steps or ${BOUNDS.callDepth} nested calls. Put a "user" step in the loop, or bound it with "tries".`,
  );
}
