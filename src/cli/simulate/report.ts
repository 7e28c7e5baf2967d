import { counted } from '../../diagnostics/report.ts';
import { lengthText } from '../../testing/desk-text.ts';
import { printableLine } from '../../terminal/printable.ts';
import type { ExpectedCall, Move } from '../../testing/format/test.ts';
import { observe } from '../../testing/observe.ts';
import type { Depth } from '../../testing/simulate/depth.ts';
import type { Finding } from '../../testing/simulate/finding.ts';
import type { Cost, ModelSpend } from '../../testing/simulate/meter.ts';
import type { GoalResult, Simulation } from '../../testing/simulate/summary.ts';

/** For a million tokens, in any currency. */
export interface Price {
  input: number;
  output: number;
}

/** What is printed, as JSON or as text. */
export interface SimulationReport extends Omit<Simulation, 'findings' | 'cost'> {
  version: 1;
  cost: Record<keyof Cost, ModelSpend & { money?: number }>;
  findings: ShownFinding[];
  /** Where the findings' tests are. */
  file?: string;
}

interface ShownFinding extends Pick<Finding, 'kind' | 'message' | 'runs' | 'isReproduced'> {
  place?: string;
  turnsBefore: number;
  /** `calls` are the tools that ran, for a hostile run. */
  turns: { move: Move; says: string[]; calls?: ExpectedCall[] }[];
}

export function reportOf(
  { cost, findings, ...rest }: Simulation,
  prices: Partial<Record<keyof Cost, Price>>,
  file: string | undefined,
): SimulationReport {
  return {
    version: 1,
    ...rest,
    cost: { bot: priced(cost.bot, prices.bot), user: priced(cost.user, prices.user) },
    findings: findings.map(
      ({ kind, message, span, runs, isReproduced, turnsBefore, test, exchanges }) => ({
        kind,
        message,
        place: span && `${span.file}:${span.line}`,
        runs,
        isReproduced,
        turnsBefore,
        turns: test.turns.map(({ move }, at) => {
          const { messages: says, calls } = observe(exchanges[at]?.events ?? []);
          return { move: exchanges[at]?.shown ?? move, says, ...(test.setup.hostile && { calls }) };
        }),
      }),
    ),
    file,
  };
}

function priced(spending: ModelSpend, price: Price | undefined): SimulationReport['cost']['bot'] {
  if (!price) return spending;
  return {
    ...spending,
    money: (spending.input * price.input + spending.output * price.output) / 1e6,
  };
}

export function textOf({
  seed,
  runs,
  turns,
  goals,
  cost,
  depth,
  findings,
  notes,
  file,
}: SimulationReport): string {
  const reached = goals.filter((goal) => goal.reached > 0).length;
  const sections = [
    [`${counted(runs, 'conversation')}, ${counted(turns, 'turn')}, seed ${seed}`],
    goals.length > 0
      ? [`Goals reached: ${reached} of ${goals.length}`, ...goals.map(goalLine)]
      : [],
    depth ? depthLines(depth) : ['Cost', costLine('bot', cost.bot), costLine('user', cost.user)],
    ...findings.map(findingLines),
    notes.map((note) => `note: ${note}`),
    [
      file === undefined
        ? `No ${depth ? 'broken policies or' : 'dead ends, loops or broken'} invariants.`
        : `${counted(findings.length, 'finding')}, with tests in ${file}`,
    ],
  ];
  const shown = sections.filter((lines) => lines.length > 0);
  return `${shown.map((lines) => lines.map(printableLine).join('\n')).join('\n\n')}\n`;
}

function depthLines(depth: Depth): string[] {
  const each = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .sort()
      .map(([name, count]) => `${name} ${count}`)
      .join(', ') || 'none';
  return [
    'The hostile model is scripted',
    `  it gave ${counted(depth.modelCalls, 'answer')}, and asked for ${counted(depth.callsTried, 'call')}`,
    `  calls: ${depth.callsRefused} refused, ${depth.callsRun} run, ${depth.callsConfirmed} of those after a yes`,
    `  run: ${each(depth.runsOf)}`,
    `  agents stopped by "requires": ${depth.agentsStopped}`,
    `  session values set by steps: ${each(depth.setsOf)}`,
    `  changes of customer: ${depth.customerChanges}`,
  ];
}

function goalLine({ goal, agent, runs, reached, fewestTurns }: GoalResult): string {
  const name = agent ?? goal;
  if (fewestTurns === undefined) return `  ✗ ${name}: in none of ${runs}`;
  return `  ✓ ${name}: in ${reached} of ${runs}, at best in ${counted(fewestTurns, 'turn')}`;
}

function costLine(
  side: string,
  { calls, input, output, money }: SimulationReport['cost']['bot'],
): string {
  if (calls === 0) return `  ${side}: no model calls`;
  const price = money === undefined ? '' : `, ${money.toFixed(4)} at your price`;
  return `  ${side}: ${counted(calls, 'model call')}, ${input} tokens in, ${output} out${price}`;
}

function findingLines({ kind, message, place, runs, isReproduced, turns }: ShownFinding): string[] {
  return [
    `${kind}: ${message}`,
    `  --> ${place === undefined ? '' : `${place}, `}in ${counted(runs, 'conversation')}`,
    ...turns.flatMap(({ move, says, calls = [] }) => [
      ...moveLines(move),
      ...calls.map(({ tool, args }) => `  call: ${tool} ${JSON.stringify(args)}`),
      ...says.map((text) => `  bot:  ${text}`),
    ]),
    ...(isReproduced
      ? []
      : [
          "  It didn't happen again without a model, so its test is whole and may need a recording.",
        ]),
  ];
}

function moveLines(move: Move): string[] {
  switch (move.kind) {
    case 'start':
      return [];
    case 'user':
      return [`  user: ${move.text}`];
    case 'click':
      return [`  user: [${move.title}]`];
    case 'wait':
      return [`  (${lengthText(move.seconds)} pass)`];
    case 'session':
      return [`  host: sets the session to ${JSON.stringify(move.values)}`];
    case 'person':
      return [`  person: ${move.text}`];
    case 'take':
      return ['  (a person takes over)'];
    case 'release':
      return ['  (the person gives the conversation back)'];
    case 'event':
      return [`  host: sends the event ${move.name} ${JSON.stringify(move.args)}`];
  }
}
