import type { ComponentChildren, VNode } from 'preact';
import type { Report } from '../../server/desk-wire.ts';
import { Columns, sum } from './charts.tsx';
import type { Desk } from './desk.ts';
import { Filters } from './filters.tsx';
import { Empty } from './parts.tsx';
import { linkTo, type Place } from './place.ts';
import { useLoaded } from './refresh.ts';
import { Misunderstood, partsOf, Queues, Steps, Tasks, type Linker } from './report-tables.tsx';
import {
  dayText,
  duration,
  hourText,
  numberText,
  percent,
  PERIODS,
  plural,
  startOfPeriod,
} from './words.ts';

const REFRESH_MS = 15_000;
const TOKENS = [
  { name: 'input', title: 'Input' },
  { name: 'output', title: 'Output' },
];

export function Reports({ desk, bot, place }: { desk: Desk; bot: string; place: Place }): VNode {
  const { agent, version, period: given = '' } = place;
  const period = Object.hasOwn(PERIODS, given) ? given : '7';
  const { value: report, error } = useLoaded(
    (signal) => desk.api.report(bot, { agent, version, since: startOfPeriod(period) }, signal),
    { name: linkTo(place), watch: (refresh) => desk.watch(bot, refresh), gapMs: REFRESH_MS },
  );
  const link: Linker = (to) => linkTo({ bot, view: 'all', agent, version, period, ...to });
  return (
    <section class="reports" aria-labelledby="reports-title">
      <div class="bar">
        <h1 id="reports-title">Reports</h1>
        <Filters desk={desk} bot={bot} place={{ ...place, period }} isReport />
      </div>
      <div class="body" tabIndex={0}>
        {report && <Charts report={report} link={link} />}
        {!report && error && (
          <Empty icon="alert" title="The report can’t be shown">
            {error.message}
          </Empty>
        )}
      </div>
    </section>
  );
}

function Charts({ report, link }: { report: Report; link: Linker }): VNode {
  const { tasks, tokens, escalations, misunderstood, periods, interval } = report;
  const outcomes = partsOf(tasks);
  const total = sum(outcomes.map(({ value }) => value));
  const escalated = sum(escalations.map((queue) => queue.total));
  const taken = sum(
    escalations.map((queue) => (queue.averageWaitMs === undefined ? 0 : queue.taken)),
  );
  const waited = sum(escalations.map((queue) => queue.taken * (queue.averageWaitMs ?? 0)));
  const spent = tokens.input + tokens.output;
  if (total + escalated + spent + misunderstood.total === 0) {
    return (
      <Empty icon="reports" title="Nothing to report">
        The bot had no tasks in this period. Try a longer one, or fewer filters.
      </Empty>
    );
  }
  const label = (start: string): string =>
    interval === 'hour' ? hourText(start) : dayText(start, 'UTC');
  const per = `per ${interval}${interval === 'hour' ? '' : ' (UTC)'}`;
  return (
    <div class="cards">
      <dl class="figures">
        <Figure
          title="Tasks"
          value={numberText(total)}
          note={`${numberText(tasks.open)} still open`}
        />
        <Figure
          title="Completed"
          value={percent(tasks.completed, total - tasks.open)}
          note={`${numberText(tasks.completed)} of ${numberText(total - tasks.open)} that ended`}
        />
        <Figure
          title="Escalations"
          value={numberText(escalated)}
          note={`${numberText(sum(escalations.map(({ expired }) => expired)))} where no one came`}
        />
        <Figure
          title="Average wait"
          value={taken > 0 ? duration(waited / taken) : '–'}
          note="until a person came"
        />
        <Figure
          title="Tokens"
          value={numberText(spent)}
          note={`${numberText(tokens.output)} of them output`}
        />
      </dl>
      <Card title="Outcomes of tasks" note={per} isWide>
        <ul class="legend">
          {outcomes.map(({ name, title, value }) => (
            <li key={name} class={`key of-${name}`}>
              {name === 'open' ? title : <a href={link({ outcome: name })}>{title}</a>}{' '}
              <b>{numberText(value)}</b>
            </li>
          ))}
        </ul>
        <Columns
          title={`Outcomes of tasks ${per}`}
          series={outcomes}
          columns={periods.map(({ start, tasks }) => ({
            label: label(start),
            values: partsOf(tasks).map(({ value }) => value),
          }))}
        />
      </Card>
      <Card title="By agent">
        <Tasks
          by="agent"
          rows={report.agents.map(({ agent, tasks }) => ({ name: agent, tasks }))}
          link={link}
        />
      </Card>
      <Card title="Where people give up" note="or the bot does">
        <Steps steps={report.steps} link={link} />
      </Card>
      <Card title="Escalations" note={per}>
        <Columns
          title={`Escalations ${per}`}
          series={[{ name: 'escalated', title: 'Escalations' }]}
          columns={periods.map((each) => ({
            label: label(each.start),
            values: [each.escalations],
          }))}
        />
        <Queues queues={escalations} bot={report.bot} />
      </Card>
      <Card title="Not understood" note={plural(misunderstood.total, 'message')}>
        <Misunderstood {...misunderstood} link={link} />
      </Card>
      <Card title="Tokens" note={per}>
        {spent === 0 ? (
          <p class="none">No model was called.</p>
        ) : (
          <>
            <ul class="legend">
              <li class="key of-input">
                Input <b>{numberText(tokens.input)}</b>
              </li>
              <li class="key of-output">
                Output <b>{numberText(tokens.output)}</b>
              </li>
            </ul>
            <Columns
              title={`Tokens ${per}`}
              series={TOKENS}
              columns={periods.map(({ start, tokens }) => ({
                label: label(start),
                values: [tokens.input, tokens.output],
              }))}
            />
          </>
        )}
      </Card>
      <Card title="By version" note="newest first">
        <Tasks
          by="version"
          rows={report.versions.map(({ version, tasks }) => ({ name: version, tasks }))}
          link={link}
        />
      </Card>
    </div>
  );
}

function Figure({ title, value, note }: { title: string; value: string; note: string }): VNode {
  return (
    <div>
      <dt>{title}</dt>
      <dd>
        <b>{value}</b> <small>{note}</small>
      </dd>
    </div>
  );
}

interface CardProps {
  title: string;
  note?: string;
  isWide?: boolean;
  children: ComponentChildren;
}

function Card({ title, note, isWide, children }: CardProps): VNode {
  return (
    <div class={isWide ? 'card wide' : 'card'}>
      <h2>
        {title} <small>{note}</small>
      </h2>
      {children}
    </div>
  );
}
