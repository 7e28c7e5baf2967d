import { placeFrom, quote, type Report } from '../../diagnostics/report.ts';
import type { Language } from '../../language/language.ts';
import { languageOf } from '../../language/packs.ts';
import type { Agent, CompiledBot, EnsembleAgent } from '../../program/bot.ts';
import type { Rule } from '../rule.ts';

interface Choice {
  agent: Agent;
  /** The description of the nearest nested ensemble that has one, which routing reads too. */
  heading: string;
}

/** Members of an ensemble that routing can't tell apart. */
export const members: Rule = {
  // A misspelt "description" has its own error.
  needsWholeBot: true,
  check(bot, report) {
    const ensembles = [...bot.agents.values()].filter((agent) => agent.type === 'ensemble');
    const nested = new Set(ensembles.flatMap((each) => each.members.map(({ agent }) => agent)));
    for (const ensemble of ensembles.filter(({ name }) => !nested.has(name))) {
      const choices = choicesOf(ensemble, bot);
      if (choices.length < 2) continue;
      reportUndescribed(choices, report);
      reportAlike(choices, languageOf(bot.locale), report);
    }
  },
};

/** A nested ensemble stands for its own members. */
function choicesOf(root: EnsembleAgent, { agents }: CompiledBot): Choice[] {
  const choices: Choice[] = [];
  const seen = new Set([root.name]);
  const queue = [{ ensemble: root, heading: '' }];
  for (const { ensemble, heading } of queue) {
    for (const member of ensemble.members) {
      const agent = agents.get(member.agent);
      if (!agent || seen.has(agent.name)) continue;
      seen.add(agent.name);
      if (agent.type !== 'ensemble') choices.push({ agent, heading });
      else queue.push({ ensemble: agent, heading: agent.description || heading });
    }
  }
  return choices.sort((a, b) => a.agent.span.line - b.agent.span.line);
}

function reportUndescribed(choices: Choice[], report: Report): void {
  const sharers = new Map<string, number>();
  for (const { heading } of choices) sharers.set(heading, (sharers.get(heading) ?? 0) + 1);
  for (const { agent, heading } of choices) {
    const isHeadingItsOwn = heading !== '' && sharers.get(heading) === 1;
    if (agent.type === 'kb' || agent.description !== '' || isHeadingItsOwn) continue;
    report.warning({
      code: 'no-description',
      message: `${quote(agent.name)} has no description, which routing chooses a member by`,
      span: agent.span,
      remedy: 'add "description:" with what it does for the user',
    });
  }
}

function reportAlike(choices: Choice[], language: Language, report: Report): void {
  const owners = new Map<string, Agent>();
  for (const { agent, heading } of choices) {
    const traits = agent.examples.map((example) => ({
      key: `example ${language.normalize(example)}`,
      shared: `both have the example ${quote(example)}`,
      remedy: 'keep the example on one of the two',
    }));
    if (agent.description !== '') {
      traits.unshift({
        key: `description ${comparableFormOf(heading, language)}/${comparableFormOf(agent.description, language)}`,
        shared: 'their descriptions say the same',
        remedy: 'say in each description what only that agent does',
      });
    }
    for (const { key, shared, remedy } of traits) {
      const first = owners.get(key) ?? agent;
      owners.set(key, first);
      if (first === agent) continue;
      report.warning({
        code: 'similar-members',
        message: `routing can't tell ${quote(agent.name)} from ${quote(first.name)} (${placeFrom(agent.span, first.span)}): ${shared}`,
        span: agent.span,
        remedy,
      });
    }
  }
}

function comparableFormOf(description: string, { wordsOf, termsOf, authored }: Language): string {
  const pointers = wordsOf(description).filter(authored.isDistinguishing);
  return [...termsOf(description), ...pointers].join(' ') || description;
}
