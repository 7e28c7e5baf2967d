import { agentNamed, type Agent } from '../../program/bot.ts';
import { readArg, writeArg } from '../args.ts';
import { applyExtraction } from '../hear.ts';
import { say, sayPhrase } from '../speech.ts';
import { enter, unwindTo } from '../stack.ts';
import type { Extracted, Frame, TaskRequest } from '../state.ts';
import type { Turn } from '../turn.ts';
import { titleOf } from '../understanding/candidates.ts';
import { lookaheadAtStart } from '../understanding/lookahead.ts';
import { understand } from '../understanding/understand.ts';
import { traceConsulted } from './kb.ts';

/** Gives a request to its member, by way of any nested ensembles. */
export async function startRequest(turn: Turn, request: TaskRequest): Promise<void> {
  const { bot, state } = turn;
  const [owner = '', name = '', ...deeper] = request.path;
  const agent = agentNamed(bot, name);
  state.misses = 0;
  delete turn.lastSaid;
  if (state.message?.text !== request.text && state.message?.click !== request.text) {
    state.message = { text: request.text, claims: {} };
  }

  if (request.answer) {
    giveAnswer(turn, request);
    turn.taskEnded = 'success';
    return;
  }
  turn.emit({ type: 'route', from: owner, to: name });
  leaveIdleEnsembles(turn, owner);

  const suspended = state.stack.find((frame) => frame.agent === name && frame.entry === 'routed');
  if (suspended && deeper.length === 0) {
    resume(turn, suspended, request);
    return;
  }
  const frame = enter(turn, name, 'routed');
  copyArgsIn(turn, agentNamed(bot, owner), name);
  if (deeper.length > 0) frame.queue.push({ ...request, path: [name, ...deeper] });
  else await giveMessage(turn, agent, request.heard);
}

/** Starts an agent that runs alone as if the message had been routed to it. */
export async function startAlone(turn: Turn, name: string): Promise<void> {
  const agent = agentNamed(turn.bot, name);
  enter(turn, name, 'called');
  if (agent.type === 'flow') await giveMessage(turn, agent, undefined);
}

/** The requests go first, and then the frame asks its question again. */
export function interruptWith(turn: Turn, frame: Frame, requests: TaskRequest[]): void {
  const { stack } = turn.state;
  // The user has come back, so the exit agent's work is off.
  const host = stack.find((_, at) => stack[at + 1]?.entry === 'exit') ?? frame;
  unwindTo(turn, host);
  host.interrupted = true;
  host.queue.unshift(...requests);
}

/** The requests wait until the innermost ensemble is free. An answer that is at hand need not. */
export function queueForLater(turn: Turn, requests: TaskRequest[]): void {
  for (const request of requests) giveAnswer(turn, request);
  turn.state.stack
    .findLast(({ agent }) => agentNamed(turn.bot, agent).type === 'ensemble')
    ?.queue.push(...requests.filter(({ answer }) => !answer));
}

export function askWhich(turn: Turn, frame: Frame, requests: TaskRequest[]): 'wait' {
  const buttons = requests.map((request) => {
    const agent = agentNamed(turn.bot, request.path.at(-1) ?? '');
    return { title: titleOf(agent), request };
  });
  const titles = buttons.map(({ title }) => title);
  sayPhrase(turn, frame.agent, titles.length > 1 ? 'which' : 'did_you_mean', titles);
  turn.state.buttons = buttons;
  frame.interrupted = true;
  return 'wait';
}

function giveAnswer(turn: Turn, { path, answer }: TaskRequest): void {
  if (!answer) return;
  const kb = agentNamed(turn.bot, path.at(-1) ?? '');
  for (const [at, to] of path.slice(1).entries()) {
    turn.emit({ type: 'route', from: path[at] ?? '', to });
  }
  traceConsulted(turn, kb);
  say(turn, kb.name, answer.text, { sources: answer.sources });
}

async function giveMessage(turn: Turn, agent: Agent, heard: Extracted | undefined): Promise<void> {
  turn.unread = 'routed';
  if (heard) {
    applyExtraction(turn, heard);
  } else if (agent.type === 'flow') {
    const task = { agent, lookahead: lookaheadAtStart(turn.bot, turn.state, agent) };
    const meaning = await understand(turn, agent, { task, candidates: [] });
    if (meaning.intent === 'continue') applyExtraction(turn, meaning.heard);
  }
}

/** The user has gone back to a task that was waiting: what interrupted it is over. */
function resume(turn: Turn, task: Frame, request: TaskRequest): void {
  const { stack } = turn.state;
  const next = stack.findIndex((frame, at) => at > stack.indexOf(task) && frame.entry !== 'called');
  const waiting = stack[next - 1];
  if (!waiting) return;
  unwindTo(turn, waiting);
  const { heard } = request;
  const isFlow = agentNamed(turn.bot, waiting.agent).type === 'flow';
  if (heard && applyExtraction(turn, heard)) return;
  // Merely naming the task is no answer to its question.
  if (isFlow && heard && Object.keys(heard.args).length === 0) return;
  delete waiting.interrupted;
  turn.unread = heard ? 'routed' : 'new';
}

/** A nested ensemble keeps the floor until a message is for someone outside it. */
function leaveIdleEnsembles(turn: Turn, owner: string): void {
  const { stack } = turn.state;
  for (let top = stack.at(-1); top?.entry === 'routed'; top = stack.at(-1)) {
    const below = stack.at(-2);
    const isIdle = agentNamed(turn.bot, top.agent).type === 'ensemble' && !top.question;
    if (!below || top.agent === owner || !isIdle) return;
    unwindTo(turn, below);
  }
}

function copyArgsIn(turn: Turn, owner: Agent, member: string): void {
  if (owner.type !== 'ensemble') return;
  for (const { from, to } of owner.members.find(({ agent }) => agent === member)?.copies ?? []) {
    const value = readArg(turn.state, from);
    const complaint = value === null ? undefined : writeArg(turn, to, value, 'bot');
    if (complaint !== undefined) turn.warn(complaint);
  }
}
