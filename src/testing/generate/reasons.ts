import { variableSlot } from '../../check/analysis/writes.ts';
import { quote } from '../../diagnostics/report.ts';
import { agentNamed, type Agent } from '../../program/bot.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import type { CoveragePoint } from '../coverage/coverage.ts';
import { behind, guardsOf, variablesIn, whyImpossible, type Analysis } from './impossible.ts';
import { isCostlyToSearch } from './search-space.ts';
import type { SearchProgress } from './search.ts';

export interface Evidence extends Analysis {
  missed: CoveragePoint[];
  errors: SearchProgress['errors'];
}

const GAVE_UP = 'the search gave up';

/** Why no test reaches a point. */
export function reasonFor(point: CoveragePoint, evidence: Evidence): string {
  const { runnable, missed, errors } = evidence;
  if (point.kind === 'agent') return GAVE_UP;
  if (point.kind === 'guard') {
    return point.of === 'tool'
      ? 'no flow was found that makes such a call, so it may need a model'
      : GAVE_UP;
  }
  if (point.kind === 'route') return whyNotRouted(agentNamed(runnable.bot, point.to));
  const impossible = whyImpossible(point, evidence);
  if (impossible) return impossible;
  const { name, type, program } = agentNamed(runnable.bot, point.agent);
  if (type === 'llm') return `it needs a model: ${quote(name)} has a stand-in`;

  const closed = guardsOf(program, program.indexOf(point.step)).find(({ step, taken }) =>
    missed.some((it) => it.kind === 'branch' && it.step === step && it.taken === taken),
  );
  if (closed) return behind(closed);
  const wasTested = !missed.some((it) => it.kind === 'step' && it.step === point.step);
  const why = wasTested && point.step.op === 'branch' && whyOneWay(point.step.condition, evidence);
  if (why) return why;
  const inferred = program
    .slice(0, program.indexOf(point.step))
    .findLast((step) => step.op === 'callTool' && step.infer);
  if (inferred && !wasTested) {
    return `it needs a model, to infer the arguments on line ${inferred.span.line}`;
  }
  const error = errors.get(name);
  if (!error) return GAVE_UP;
  const [cause] = error.text.split('. ');
  return `${error.fault === 'model' ? 'it needs a model' : 'a turn on the way fails'}: ${cause}`;
}

function whyNotRouted(member: Agent): string {
  if (member.examples.length > 0) return 'its examples lead elsewhere, or its first turn fails';
  return isCostlyToSearch(member)
    ? 'it has no "examples", and its knowledge is not searched here'
    : 'it has no "examples", so routing to it needs a model';
}

function whyOneWay(condition: Expression, { runnable, writes }: Evidence): string | undefined {
  const { file, line } = condition.span;
  const constant = runnable.warnings.find(
    ({ code, span }) => code === 'constant-condition' && span.file === file && span.line === line,
  );
  if (constant) return constant.message;
  const unset = variablesIn(condition).find((variable) => {
    const slot = variableSlot(variable);
    return writes.of(slot).length === 0 && !writes.isFillable(slot);
  });
  if (unset !== undefined) return `${quote(unset)} is never set, and no starting value served`;
  return flatten(condition).some(({ kind }) => kind === 'claims')
    ? 'no message that was tried means this offline, so it may need a model'
    : undefined;
}
