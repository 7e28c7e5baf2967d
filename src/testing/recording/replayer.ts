import { ModelError } from '../../engine/errors.ts';
import type { Model, ModelReply, Ports, ToolOutcome } from '../../engine/ports.ts';
import { own } from '../../json/json.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { TestEnvironment } from '../conversation.ts';
import { TestFault, type Failure } from '../fault.ts';
import { isSearchRecorded } from './isolation.ts';
import {
  closestTo,
  promptOf,
  textOf,
  type Answer,
  type Question,
  type Recording,
  type Reply,
} from './recording.ts';
import type { Scrub } from './scrub.ts';

const REMEDY = 'If that is meant, run "troupe test --record".';

export interface Replayer extends TestEnvironment {
  /** The test's failures, or where it has none, what it did otherwise than was recorded. */
  verdict(failures: Failure[]): Failure[];
}

/** Answers each call as the same call was answered, in whatever order they come. */
export function replayer(recording: Recording, scrub: Scrub): Replayer {
  // Scrubbed again, since this environment may know of secrets that the recording's did not.
  const unused = recording.calls.map((call) => ({ call, text: textOf(scrub(call)) }));
  const faults: Failure[] = [];
  let ids = 0;

  function answerTo(question: Question): Answer {
    const actual = textOf(scrub(question));
    const at = unused.findIndex(({ text }) => text === actual);
    const [found] = at < 0 ? [] : unused.splice(at, 1);
    if (found) return structuredClone(found.call);

    const subject = subjectOf(question);
    const alike = unused.filter(({ call }) => subjectOf(call) === subject);
    const expected = closestTo(actual, alike)?.text;
    const change = 'prompt' in question ? 'The prompt' : `The ${subject}`;
    const fault = new TestFault(
      expected === undefined
        ? `This ${subject} is not in the recording. ${REMEDY}`
        : `${change} has changed since it was recorded. ${REMEDY}`,
      { difference: { expected: expected ?? '', actual } },
    );
    faults.push(fault.failure);
    throw fault;
  }

  function completed({ text, calls = [], outcome = 'done', model }: Reply): ModelReply {
    const numbered = calls.map((call) => ({ id: `call_${(ids += 1)}`, ...call }));
    return { text, calls: numbered, outcome, model, usage: { input: 0, output: 0, cached: 0 } };
  }

  const complete: Model['complete'] = async (request, { onText }) => {
    const answer = answerTo({ prompt: promptOf(request) });
    if (!('reply' in answer)) throw new ModelError(faultIn(answer));
    if (answer.reply.text !== '') onText?.(answer.reply.text);
    return Promise.resolve(completed(answer.reply));
  };

  return {
    now: Date.parse(recording.now),
    portsFor({ ports }, bot) {
      for (const { tool } of bot.mcp.flatMap(({ tools }) => tools)) {
        Object.assign(tool, own(recording.signatures ?? {}, tool.name));
      }
      return {
        ...ports,
        model: modelsLike(bot, recording.model, complete),
        tools: {
          isTrusted: (tool, args) => ports.tools.isTrusted(tool, args),
          call: (tool, args) => Promise.resolve(outcomeIn(answerTo({ tool, args }))),
        },
        knowledge: {
          async search(agent, query, work) {
            if (!isSearchRecorded(agent)) return ports.knowledge.search(agent, query, work);
            const { text, documents } = query;
            const answer = answerTo({ search: agent.name, query: text, documents });
            if (!('passages' in answer)) throw new ModelError(faultIn(answer));
            return answer.passages;
          },
        },
      };
    },
    verdict(failures) {
      if (failures.length > 0) return failures;
      // A summary that fails is only a warning to its conversation.
      if (faults.length > 0) return faults.slice(0, 1);
      return unused.slice(0, 1).map(({ call, text }) => ({
        message: `A recorded ${subjectOf(call)} was not made. ${REMEDY}`,
        difference: { expected: text, actual: '' },
      }));
    },
  };
}

/** A model for each agent that would have one, if the default model were `usual`. */
export function modelsLike(
  bot: CompiledBot,
  usual: string,
  complete: Model['complete'],
): Ports['model'] {
  return (choice) => {
    const name = choice && choice !== bot.model ? choice.name : usual;
    return name === 'offline' ? undefined : { understands: name !== 'echo', complete };
  };
}

function subjectOf(question: Question): string {
  if ('prompt' in question) return 'model call';
  return 'tool' in question ? `call of ${question.tool}` : `search by "${question.search}"`;
}

function outcomeIn(answer: Answer): ToolOutcome {
  const printed = ('printed' in answer && answer.printed) || '';
  if (!('returns' in answer)) return { ok: false, error: faultIn(answer), printed };
  return { ok: true, value: answer.returns, state: answer.state, printed };
}

function faultIn(answer: Answer): string {
  return 'fails' in answer ? answer.fails : 'The recording holds an answer of another kind.';
}
