import type { Instruction, InstructionOf } from '../spec/instruction.ts';
import { startRequest } from './agents/dispatch.ts';
import { route } from './agents/ensemble.ts';
import { callTool, settleClaims, wait } from './agents/flow.ts';
import { answer } from './agents/kb.ts';
import { converse } from './agents/llm.ts';
import { writeArg } from './args.ts';
import { BOUNDS } from './bounds.ts';
import { TurnError } from './errors.ts';
import { evaluate, evaluateText, holds } from './evaluate.ts';
import { advance, agentNamed, goTo, instructionAt, placeOf, type Place } from './place.ts';
import { speak } from './speech.ts';
import { enter, returnFrom } from './stack.ts';
import type { Progress, Turn } from './turn.ts';

/** Runs the agent on top of the stack until one waits for the user, or none is left. */
export async function interpret(turn: Turn): Promise<void> {
  const { stack } = turn.state;
  for (let count = 1, frame = stack.at(-1); frame; count += 1, frame = stack.at(-1)) {
    turn.signal.throwIfAborted();
    const place = placeOf(turn.bot, frame);
    const instruction = instructionAt(place.agent, place.index);
    if (count > BOUNDS.instructions || stack.length + frame.returns.length > BOUNDS.callDepth) {
      throw runaway(turn, instruction);
    }

    const request = frame.interrupted || instruction.op === 'route' ? frame.queue.shift() : null;
    if (request) await startRequest(turn, request);
    else if ((await execute(turn, place, instruction)) === 'wait') return;
  }
}

function execute(turn: Turn, place: Place, instruction: Instruction): Progress | Promise<Progress> {
  const { frame, agent } = place;
  switch (instruction.op) {
    case 'say':
      speak(turn, agent.name, {
        text: evaluateText(turn.state, instruction.text),
        buttons: instruction.buttons.map((title) => evaluateText(turn.state, title)),
      });
      return advance(place);
    case 'wait':
      return wait(turn, place, instruction);
    case 'branch':
      return branch(turn, place, instruction);
    case 'jump':
      if (!takeTry(place, instruction)) return advance(place);
      if (instruction.leavesSubflows) frame.returns = [];
      return goTo(place, instruction.to);
    case 'set':
      writeArg(turn, instruction.variable, evaluate(turn.state, instruction.value), 'bot');
      return advance(place);
    case 'callTool':
      return callTool(turn, place, instruction);
    case 'callAgent':
      passArguments(turn, instruction.agent, instruction);
      enter(turn, instruction.agent, 'called');
      return 'go-on';
    case 'callSubflow':
      passArguments(turn, agent.name, instruction);
      frame.returns.push(instruction.id);
      return goTo(place, instruction.to);
    case 'return':
      returnFrom(turn, place, {
        status: instruction.status,
        message: instruction.message ? evaluateText(turn.state, instruction.message) : '',
      });
      return 'go-on';
    case 'converse':
    case 'route':
    case 'answer':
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
  const taken = holds(turn.state, instruction.condition) && takeTry(place, instruction);
  return taken ? advance(place) : goTo(place, instruction.otherwise);
}

function takeTry({ frame }: Place, { id, tries }: InstructionOf<'branch' | 'jump'>): boolean {
  if (tries === undefined) return true;
  const used = frame.tries[id] ?? 0;
  if (used < tries) frame.tries[id] = used + 1;
  return used < tries;
}

function passArguments(
  turn: Turn,
  receiver: string,
  call: InstructionOf<'callAgent' | 'callSubflow'>,
): void {
  const values = new Map(call.args.map(({ name, value }) => [name, evaluate(turn.state, value)]));
  for (const { name, variable } of agentNamed(turn.bot, receiver).args) {
    const value = values.get(name);
    if (value !== undefined) writeArg(turn, variable, value, 'caller');
  }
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
