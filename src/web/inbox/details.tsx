import type { VNode } from 'preact';
import type { TaskReport } from '../../engine/events.ts';
import { isJsonObject, type JsonObject } from '../../json/json.ts';
import type { ReadConversation } from '../../server/desk-wire.ts';
import { Icon } from './icon.tsx';
import { Values } from './notes.tsx';
import { IconButton, useNow, Wait } from './parts.tsx';
import type { Turn } from './thread.ts';
import { duration, momentText, numberText, OUTCOMES } from './words.ts';

interface DetailsProps {
  read: ReadConversation | undefined;
  turns: Turn[];
  onSave: () => void;
  onClose: () => void;
}

export function Details({ read, turns, onSave, onClose }: DetailsProps): VNode {
  return (
    <section class="details" aria-label="Details">
      <div class="bar">
        <h2>Details</h2>
        <IconButton icon="close" label="Close the details" onClick={onClose} />
      </div>
      <div class="body" tabIndex={0}>
        {read && <Facts read={read} turns={turns} />}
      </div>
      <button class="button" onClick={onSave}>
        <Icon name="test" />
        Save as test
      </button>
    </section>
  );
}

function Facts({ read, turns }: { read: ReadConversation; turns: Turn[] }): VNode {
  const { escalation, session = {} } = read;
  const reports = turns.flatMap(({ end }) => end.tasks ?? []);
  const tasks = [...new Map(reports.map((task) => [task.id, task])).values()].reverse();
  const open = escalation?.tasks ?? openTasks(tasks, read.args);
  const closed = tasks.flatMap(({ outcome, ...task }) => (outcome ? { ...task, outcome } : []));
  const tokens = turns.reduce((sum, { end }) => sum + end.tokens.input + end.tokens.output, 0);
  return (
    <>
      {escalation && <Escalation {...escalation} />}
      {open.length > 0 && <h3>Open tasks</h3>}
      {open.map(({ title, args, question }) => (
        <div class="task">
          <h4>{title}</h4>
          <Values values={args} />
          {question && <p class="faint">Asked: {question}</p>}
        </div>
      ))}
      {Object.keys(session).length > 0 && <h3>Customer</h3>}
      <Values values={session} />
      {closed.length > 0 && <h3>Outcomes</h3>}
      <ul class="outcomes" hidden={closed.length === 0}>
        {closed.map(({ id, agent, outcome }) => (
          <li key={id}>
            <span>{agent}</span> <span class={`key of-${outcome}`}>{OUTCOMES[outcome]}</span>
          </li>
        ))}
      </ul>
      <h3>Conversation</h3>
      <Values
        values={{
          Bot: read.bot,
          Version: read.version ?? 'Unknown',
          Started: momentText(read.createdAt),
          Turns: read.turns,
          ...(tokens > 0 && { Tokens: numberText(tokens) }),
          ID: read.id,
        }}
      />
    </>
  );
}

type Escalated = NonNullable<ReadConversation['escalation']>;

function openTasks(tasks: TaskReport[], args: JsonObject): Escalated['tasks'] {
  return tasks
    .filter(({ outcome }) => outcome === undefined)
    .map(({ agent }) => {
      const own = args[agent];
      return { agent, title: agent, args: isJsonObject(own) ? own : {} };
    });
}

function Escalation({ summary, queue, since, until, person }: Escalated): VNode {
  const now = useNow(1000);
  return (
    <>
      <h3>Summary</h3>
      <p class="summary" dir="auto">
        {summary || 'Nothing has been said yet.'}
      </p>
      <dl class="values">
        <div>
          <dt>Queue</dt>
          <dd>{queue ?? 'None: taken over unasked'}</dd>
        </div>
        <div>
          <dt>{person ? 'With' : 'Waiting'}</dt>
          <dd dir="auto">{person ?? <Wait since={since} until={until} />}</dd>
        </div>
        {until && !person && (
          <div>
            <dt>Time left</dt>
            <dd>{duration(Date.parse(until) - now)}</dd>
          </div>
        )}
      </dl>
    </>
  );
}
