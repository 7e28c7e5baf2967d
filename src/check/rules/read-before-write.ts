import { placeFrom, quote, type Problem } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { agentsStartedBy } from '../../program/control-flow.ts';
import { calleesOf } from '../../program/effects.ts';
import type { Instruction } from '../../program/instruction.ts';
import { pathsAcross, pathsWithin } from '../analysis/paths.ts';
import { readsOf, type Read } from '../analysis/reads.ts';
import { writesIn, type Slot, type Write, type Writes } from '../analysis/writes.ts';
import { writtenBefore } from '../analysis/written-before.ts';
import type { Rule } from '../rule.ts';
import { unaskedArg } from './unasked-arg.ts';

/** An arg that is read where nothing can have set it, or a result where no call can have come. */
export const readBeforeWrite: Rule = {
  needsWholeBot: true,
  check(bot, report, texts) {
    const entry = bot.agents.get(bot.start)?.program[0];
    if (!entry) return;
    const writes = writesIn(bot, texts);
    const callers = soleCallers(bot);
    const inConversation = writtenBefore(entry, pathsAcross(bot), (point) =>
      'op' in point ? writes.at(point).map(({ slot }) => slot) : [],
    );

    for (const agent of bot.agents.values()) {
      const [first] = agent.program;
      const reads = readsOf(agent, bot);
      if (!first || reads.length === 0 || inConversation(first, 'message') === undefined) continue;
      const inFirstRun = writtenBefore(first, pathsWithin(agent), (step) =>
        slotsWrittenDuring(step, bot, writes),
      );
      const isOwn = (write: Write): boolean =>
        write.agent === agent || callers.get(write.agent.name) === agent;
      const argReads = reads.filter(({ expression }) => expression.kind === 'arg');
      const expected = slotsOf(reads.filter(({ expectsNone }) => expectsNone));
      // An agent that tests an arg may well be asking what an earlier run of it left there.
      const tested = slotsOf(argReads.filter(({ at }) => at?.op === 'branch'));

      const isEmpty = ({ slot, at, expression }: Read): boolean => {
        const variable = expression.kind === 'arg' && bot.variables.get(expression.variable);
        if (variable && variable.schema?.default !== undefined) return false;
        const [writers, isFillable] = [writes.of(slot), writes.isFillable(slot)];
        if (at && inConversation(at, slot) === undefined) return false;
        if (writers.length === 0 && !isFillable) return true;
        if (!at || expected.has(slot) || (isFillable && inConversation(at, 'message')))
          return false;
        const isLocal = !tested.has(slot) && writers.every(isOwn);
        return (isLocal ? inFirstRun : inConversation)(at, slot) === false;
      };
      const reported = new Set<Slot>();
      for (const read of reads) {
        if (reported.has(read.slot)) continue;
        const problem = isEmpty(read)
          ? problemOf(read, agent, bot, writes)
          : unaskedArg(read, reads, agent, { bot, writes, texts });
        if (!problem) continue;
        reported.add(read.slot);
        report.warning(problem);
      }
    }
  },
};

function slotsOf(reads: Read[]): Set<Slot> {
  return new Set(reads.map(({ slot }) => slot));
}

function slotsWrittenDuring(step: Instruction, bot: CompiledBot, writes: Writes): Slot[] {
  const called = calleesOf([step], 'agent').flatMap((name) => bot.agents.get(name)?.program ?? []);
  return [step, ...called].flatMap(writes.at).map(({ slot }) => slot);
}

/** For each agent that runs only when one other calls it, that other. */
function soleCallers(bot: CompiledBot): Map<string, Agent | undefined> {
  const callers = new Map<string, Agent | undefined>([[bot.start, undefined]]);
  for (const agent of bot.agents.values()) {
    for (const step of agent.program) {
      for (const name of agentsStartedBy(step, agent)) {
        const isCalled = calleesOf([step], 'agent').includes(name);
        const isSole = isCalled && (!callers.has(name) || callers.get(name) === agent);
        callers.set(name, isSole ? agent : undefined);
      }
    }
  }
  return callers;
}

function problemOf(read: Read, agent: Agent, bot: CompiledBot, writes: Writes): Problem {
  const { expression, slot } = read;
  const { span } = expression;
  const writer = writes.of(slot)[0]?.at.span;
  const place = writer && placeFrom(span, writer);
  if (expression.kind === 'result') {
    const name = expression.of.replace(`subflow:${agent.name}/`, '').replace(/^(tool|agent):/, '');
    return {
      code: 'result-before-call',
      message: `${quote(name)} can't have been called yet, so its result is None here`,
      span,
      remedy: place
        ? `read it after the call (${place}), or put "call: ${name}" before this step`
        : `put "call: ${name}" before this step`,
    };
  }
  const { variable } = expression;
  const own = agent.args.find((arg) => arg.variable === variable);
  const name = quote(own?.name ?? bot.variables.get(variable)?.key ?? variable);
  const source = writes.isFillable(slot) ? 'a "user" step' : place && `what sets it (${place})`;
  return {
    code: 'unset-arg',
    message: source
      ? `nothing can have set ${name} when this is first reached, so it is None`
      : `nothing in this bot sets ${name}, so it is None`,
    span,
    remedy: source
      ? `read it after ${source}, or give it a value first`
      : 'give it a value with "set" or in a call\'s "args", or have a flow that shares it ask the user; if the host passes it in, silence this warning',
  };
}
