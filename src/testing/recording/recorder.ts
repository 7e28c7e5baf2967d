import { ModelError } from '../../engine/errors.ts';
import type { Model, Ports, ToolOutcome } from '../../engine/ports.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { TestEnvironment } from '../conversation.ts';
import { isSearchRecorded } from './isolation.ts';
import {
  promptOf,
  replyOf,
  textOf,
  type Answer,
  type Call,
  type Question,
  type Recording,
} from './recording.ts';
import type { Scrub } from './scrub.ts';

export interface Recorder extends TestEnvironment {
  recording(): Recording;
}

/** The calls of one turn, as they began. A call that is under way has no answer yet. */
interface Batch {
  calls: { question: Question; answer?: Answer }[];
  isConcurrent: boolean;
}

/** Passes every call on to `source`, and keeps its answer. */
export function recorder(
  source: TestEnvironment,
  now: number,
  model: string,
  scrub: Scrub,
): Recorder {
  let batch: Batch = { calls: [], isConcurrent: false };
  const batches = [batch];
  let signatures: Recording['signatures'];

  async function keep<T>(
    question: Question,
    ask: () => Promise<T>,
    answerOf: (result: T) => Answer,
  ): Promise<T> {
    const call: Batch['calls'][number] = { question: scrub(question) };
    batch.isConcurrent ||= batch.calls.some(({ answer }) => !answer);
    batch.calls.push(call);
    try {
      const result = await ask();
      call.answer = scrub(answerOf(result));
      return result;
    } catch (error) {
      if (error instanceof ModelError) call.answer = scrub({ fails: error.message });
      throw error;
    }
  }

  const recorded = (real: Model): Model => ({
    understands: real.understands,
    complete: (request, call) =>
      keep(
        { prompt: promptOf(request) },
        () => real.complete(request, call),
        (reply) => ({ reply: replyOf(reply) }),
      ),
  });

  const tapped = (ports: Ports): Ports => ({
    ...ports,
    model(choice) {
      const real = ports.model(choice);
      return real && recorded(real);
    },
    tools: {
      isTrusted: (tool, args) => ports.tools.isTrusted(tool, args),
      call: (tool, args, call) =>
        keep({ tool, args }, () => ports.tools.call(tool, args, call), answerOfTool),
    },
    knowledge: {
      search(agent, query, work) {
        const search = (): ReturnType<Ports['knowledge']['search']> =>
          ports.knowledge.search(agent, query, work);
        if (!isSearchRecorded(agent)) return search();
        const question = { search: agent.name, query: query.text, documents: query.documents };
        return keep(question, search, (passages) => ({ passages }));
      },
    },
  });

  return {
    now,
    async portsFor(real, bot) {
      const ports = await source.portsFor(real, bot);
      if (bot.mcp.length > 0) signatures = scrub(signaturesOf(bot));
      return tapped(ports);
    },
    beforeTurn: () => void batches.push((batch = { calls: [], isConcurrent: false })),
    recording: () => ({
      now: new Date(now).toISOString(),
      model,
      ...(signatures && { signatures }),
      calls: batches.flatMap(inFixedOrder),
    }),
  };
}

/** Which of two concurrent calls comes first is chance, and must not show in a diff. */
function inFixedOrder({ calls, isConcurrent }: Batch): Call[] {
  const answered = calls.flatMap(({ question, answer }) =>
    answer ? [{ text: textOf(question), call: { ...question, ...answer } }] : [],
  );
  if (isConcurrent) answered.sort((a, b) => Number(a.text > b.text) - Number(a.text < b.text));
  return answered.map(({ call }) => call);
}

function answerOfTool(outcome: ToolOutcome): Answer {
  const printed = outcome.printed !== '' && { printed: outcome.printed };
  if (!outcome.ok) return { fails: outcome.error, ...printed };
  return { returns: outcome.value, ...printed, state: outcome.state };
}

function signaturesOf({ mcp }: CompiledBot): Recording['signatures'] {
  return Object.fromEntries(
    mcp
      .flatMap(({ tools }) => tools)
      .map(({ tool: { name, description, parameters, takesMore } }) => [
        name,
        { description, parameters, takesMore },
      ]),
  );
}
