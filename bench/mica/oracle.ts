import assert from 'node:assert/strict';
import type { JsonObject } from '../../src/json/json.ts';
import type { Exchange, Move } from './script.ts';
import { textOf, type Answer, type ChatRequest } from './wire.ts';

/** What a perfect model knows during one turn. */
export interface Knowledge {
  exchange: Exchange;
  /** The moves that are still to be made. */
  moves: Move[];
  isRouted: boolean;
  /** Each llm agent's prompt, by which its requests are known. */
  prompts: Map<string, string>;
  /** The args that each llm agent has learnt in this conversation. */
  learnt: Map<string, JsonObject>;
}

/** Answers in one runtime's protocol, in the fewest calls and tokens that the protocol allows. */
export type Oracle = (request: ChatRequest, known: Knowledge) => Answer;

export const micaOracle: Oracle = (request, known) => {
  const { exchange } = known;
  const prompt = textOf(request);
  if (prompt.includes('question-answering')) {
    return { purpose: 'kb', text: answerFrom(prompt, exchange) ?? 'No answer' };
  }
  if (prompt.includes('### AGENTS')) {
    const to = known.isRouted ? undefined : exchange.to;
    known.isRouted = true;
    return { purpose: 'routing', text: to && exchange.answer ? '[FAQ]' : (to ?? 'None') };
  }
  if (prompt.includes('- Targets:')) {
    const isMeant = exchange.means !== undefined && prompt.includes(`\n${exchange.means}\n`);
    return { purpose: 'claims', text: isMeant ? 'True' : 'False' };
  }
  if (prompt.includes('Your name is')) return { purpose: 'flow args', text: '{}' };

  const purpose = 'llm agent';
  const move = nextMove(prompt, known);
  if (!move) return { purpose, text: JSON.stringify({ bot: '', status: 'quit' }) };
  known.isRouted = true;
  if (move.kind === 'call') return { purpose, tool: move.tool, args: move.args };
  const data = Object.keys(move.learnt).length > 0 ? move.learnt : undefined;
  const status = move.kind === 'finish' ? 'complete' : 'running';
  return { purpose, text: JSON.stringify({ data, bot: move.text, status }) };
};

export const troupeOracle: Oracle = (request, known) => {
  const prompt = textOf(request);
  const schema = request.response_format?.json_schema.schema;
  if (schema) {
    const meaning = Object.entries(meaningOf(prompt, known.exchange));
    const asked = meaning.filter(([key]) => key in schema.properties);
    return { purpose: 'understanding', text: JSON.stringify(Object.fromEntries(asked)) };
  }

  const purpose = 'llm agent';
  const move = nextMove(prompt, known);
  if (!move) {
    return { purpose, tool: 'hand_off', args: { agent: known.exchange.to ?? '', resume: true } };
  }
  if (move.kind === 'call') return { purpose, tool: move.tool, args: move.args };
  const args = { ...known.learnt.get(move.agent), ...move.learnt };
  known.learnt.set(move.agent, args);
  if (move.kind === 'say') return { purpose, text: move.text };
  const hasArgs = Object.keys(args).length > 0;
  return { purpose, tool: 'finish', args: { message: move.text, ...(hasArgs && { args }) } };
};

function meaningOf(prompt: string, exchange: Exchange): JsonObject {
  const { to, means, answer } = exchange;
  const lines = prompt.split('\n');
  const claim =
    means && lines.find((line) => /^- \S+: "/.test(line) && line.includes(`"${means}"`));
  const cited =
    answer && lines.find((line) => /^\[\d/.test(line) && line.includes(answer.evidence));
  return {
    intent: to === undefined || prompt.includes(`current task is ${to}.`) ? 'continue' : 'route',
    agents: to === undefined ? [] : [to],
    claims: claim ? [claim.slice(2, claim.indexOf(': '))] : [],
    args: [],
    reply: answerFrom(prompt, exchange) ?? '',
    cited: cited ? [parseInt(cited.slice(1))] : [],
    end: false,
  };
}

function answerFrom(prompt: string, { answer }: Exchange): string | undefined {
  assert(!answer || prompt.includes(answer.evidence), 'No passage holds the answer.');
  return answer?.text;
}

/** Undefined when the message is another agent's work. */
function nextMove(prompt: string, { prompts, moves, exchange }: Knowledge): Move | undefined {
  const [agent] = [...prompts].find(([, own]) => prompt.includes(own)) ?? [];
  assert(agent, `A request of an unknown kind:\n${prompt}`);
  if (moves[0]?.agent === agent) return moves.shift();
  assert(exchange.to && exchange.to !== agent, `The script has no move for "${agent}".`);
  return undefined;
}
