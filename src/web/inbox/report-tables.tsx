import type { VNode } from 'preact';
import type { QueueCounts, Report, StepCounts, TaskCounts } from '../../server/desk-wire.ts';
import { Bar, Head, sum, type Series } from './charts.tsx';
import { Icon } from './icon.tsx';
import { linkTo, type Place } from './place.ts';
import { duration, numberText, OUTCOMES, percent } from './words.ts';

const STOPS = ['abandoned', 'gave_up', 'cancelled'] as const;
const ORDER = [
  'completed',
  'escalated',
  'cancelled',
  'abandoned',
  'gave_up',
  'failed',
  'open',
] as const;

/** The link to the conversations behind a number, within the report's own filters. */
export type Linker = (to: Place) => string;

type Part = Series & { value: number };

export function partsOf(tasks: TaskCounts): Part[] {
  return ORDER.map((name) => ({
    name,
    title: name === 'open' ? 'Open' : OUTCOMES[name],
    value: tasks[name],
  }));
}

function totalOf(parts: Part[]): number {
  return sum(parts.map(({ value }) => value));
}

interface TasksProps {
  by: 'agent' | 'version';
  rows: { name: string; tasks: TaskCounts }[];
  link: Linker;
}

export function Tasks({ by, rows, link }: TasksProps): VNode {
  if (rows.length === 0) return <p class="none">There were no tasks.</p>;
  return (
    <div class="scrolls">
      <table class="metered" aria-label={`Tasks by ${by}`}>
        <Head titles={[by === 'agent' ? 'Agent' : 'Version', 'Outcomes', 'Tasks', 'Completed']} />
        <tbody>
          {rows.map(({ name, tasks }) => {
            const total = totalOf(partsOf(tasks));
            return (
              <tr key={name}>
                <th scope="row">{name ? <a href={link({ [by]: name })}>{name}</a> : 'Unknown'}</th>
                <td>
                  <Bar parts={partsOf(tasks)} full={total} />
                </td>
                <td>{numberText(total)}</td>
                <td>{percent(tasks.completed, total - tasks.open)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

export function Steps({ steps, link }: { steps: StepCounts[]; link: Linker }): VNode {
  if (steps.length === 0) return <p class="none">No one gave up.</p>;
  const rows = steps.map((step) => ({
    ...step,
    parts: STOPS.map((name) => ({ name, title: OUTCOMES[name], value: step[name] })),
  }));
  const full = Math.max(...rows.map(({ parts }) => totalOf(parts)));
  return (
    <div class="scrolls">
      <table class="metered" aria-label="Where people give up">
        <Head titles={['Step', 'Tasks', ...STOPS.map((name) => OUTCOMES[name])]} />
        <tbody>
          {rows.map(({ agent, step, parts }) => (
            <tr>
              <th scope="row">
                <code>{step}</code> <small>{agent}</small>
              </th>
              <td>
                <Bar parts={parts} full={full} />
              </td>
              {parts.map(({ name, title, value }) => (
                <td key={name}>
                  {value === 0 ? (
                    <span class="faint">0</span>
                  ) : (
                    <a href={link({ agent, outcome: name })} title={`${title}: ${agent}`}>
                      {numberText(value)}
                    </a>
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Queues({ queues, bot }: { queues: QueueCounts[]; bot: string }): VNode | null {
  if (queues.length === 0) return null;
  const wait = (ms: number | undefined): string => (ms === undefined ? '–' : duration(ms));
  return (
    <div class="scrolls" tabIndex={0}>
      <table aria-label="Escalations by queue">
        <Head titles={['Queue', 'Total', 'Waiting', 'No one came', 'Average wait', 'Longest']} />
        <tbody>
          {queues.map(({ queue, total, waiting, expired, averageWaitMs, longestWaitMs }) => (
            <tr>
              <th scope="row">
                {queue ? <a href={linkTo({ bot, queue })}>{queue}</a> : 'Unasked'}
              </th>
              <td>{numberText(total)}</td>
              <td>{numberText(waiting)}</td>
              <td>{numberText(expired)}</td>
              <td>{wait(averageWaitMs)}</td>
              <td>{wait(longestWaitMs)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Misunderstood(props: Report['misunderstood'] & { link: Linker }): VNode {
  const { total, grouped, groups, link } = props;
  if (groups.length === 0) return <p class="none">None in this period.</p>;
  return (
    <div class="scrolls">
      {groups.map(({ text, count, examples }) => (
        <details key={text} class="group">
          <summary>
            <Icon name="down" />
            <q dir="auto">{text}</q> <b>{numberText(count)}</b>
          </summary>
          <ul>
            {examples.map(({ id, text }) => (
              <li>
                <a dir="auto" href={link({ id, agent: undefined })}>
                  {text}
                </a>
              </li>
            ))}
          </ul>
        </details>
      ))}
      {grouped < total && <p class="faint">The newest {numberText(grouped)} are grouped.</p>}
    </div>
  );
}
