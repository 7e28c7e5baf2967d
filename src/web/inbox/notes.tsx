import type { ComponentChildren, VNode } from 'preact';
import type { EscalationEvent, TaskReport } from '../../engine/events.ts';
import type { JsonObject } from '../../json/json.ts';
import { exactly } from '../../json/show.ts';
import type { OperatorEvent } from '../../server/wire.ts';
import { Icon, type IconName } from './icon.tsx';
import type { Turn } from './thread.ts';
import { OUTCOMES } from './words.ts';

/** What the transcript shows of an event that is no message. Most have nothing to tell a person. */
export function noteFor(event: OperatorEvent, { events }: Turn): ComponentChildren {
  switch (event.type) {
    case 'escalation':
      return escalationNote(event);
    case 'tool_call': {
      // A model may give two calls the same id, and each result follows its own call.
      const result = events
        .slice(events.indexOf(event))
        .find((each) => each.type === 'tool_result' && each.id === event.id);
      return <ToolCall call={event} result={result?.type === 'tool_result' ? result : undefined} />;
    }
    case 'event':
      return (
        <Step icon="event" name={event.name} detail={event.isHeld ? 'event, held' : 'event'}>
          <Values values={event.args} none="No args" />
        </Step>
      );
    case 'reset':
      return <Note icon="user">The customer changed, and all before was erased</Note>;
    case 'error':
    case 'warning':
      return (
        <Note icon="alert" tone={event.type === 'error' ? 'bad' : 'warm'}>
          {event.text}
        </Note>
      );
    case 'refusal':
      return <Note icon="lock">A policy refused {event.tool ?? event.agent}</Note>;
    case 'guardrail':
      if (event.verdict === 'pass') return undefined;
      return (
        <Note icon="lock">
          The guardrail {event.name} {event.verdict === 'block' ? 'blocked' : 'changed'} a message
        </Note>
      );
    case 'end':
      return [
        event.misunderstood !== undefined && <Note icon="alert">The bot did not understand</Note>,
        event.tasks?.map(outcomeNote),
      ];
    default:
      return undefined;
  }
}

function escalationNote(event: EscalationEvent): VNode | undefined {
  switch (event.status) {
    case 'waiting':
      return (
        <Note icon="waiting" tone="warm">
          Waiting for a person in <b>{event.queue}</b>
        </Note>
      );
    case 'taken':
      return (
        <Note icon="take" tone="good">
          <b dir="auto">{event.author}</b> took over
        </Note>
      );
    case 'released':
      return (
        <Note icon="release" tone="good">
          <b dir="auto">{event.author ?? 'An operator'}</b> gave it back to the bot
        </Note>
      );
    case 'expired':
      return (
        <Note icon="clock" tone="bad">
          No one came in time
        </Note>
      );
    case 'refused':
      return undefined;
  }
}

function outcomeNote({ agent, outcome, step }: TaskReport): VNode | undefined {
  if (outcome === undefined || outcome === 'escalated') return undefined;
  return (
    <Note icon={outcome === 'completed' ? 'check' : 'close'}>
      {OUTCOMES[outcome]}: <b>{agent}</b>
      {step && `, at ${step}`}
    </Note>
  );
}

interface NoteProps {
  icon: IconName;
  tone?: 'good' | 'warm' | 'bad';
  children: ComponentChildren;
}

function Note({ icon, tone, children }: NoteProps): VNode {
  return (
    <p class={tone ? `note toned ${tone}` : 'note'}>
      <Icon name={icon} />
      <span>{children}</span>
    </p>
  );
}

interface ToolCallProps {
  call: Extract<OperatorEvent, { type: 'tool_call' }>;
  result: Extract<OperatorEvent, { type: 'tool_result' }> | undefined;
}

function ToolCall({ call, result }: ToolCallProps): VNode {
  const hasFailed = result?.error !== undefined;
  const ended = hasFailed ? 'failed' : `${Math.round(result?.ms ?? 0)} ms`;
  const detail = !result || result.isUnknown ? 'outcome unknown' : ended;
  return (
    <Step icon={hasFailed ? 'alert' : 'tool'} name={call.tool} detail={detail} isBad={hasFailed}>
      <Values values={call.args} none="No args" />
      {result && (
        <>
          <p class="caption">{hasFailed ? 'Error' : 'Result'}</p>
          <pre>{result.error ?? JSON.stringify(result.value, null, 2)}</pre>
        </>
      )}
    </Step>
  );
}

interface StepProps {
  icon: IconName;
  name: string;
  detail: string;
  isBad?: boolean;
  children: ComponentChildren;
}

function Step({ icon, name, detail, isBad, children }: StepProps): VNode {
  return (
    <details class={isBad ? 'step bad' : 'step'}>
      <summary>
        <Icon name={icon} />
        <code>{name}</code> <span>{detail}</span>
        <Icon name="down" />
      </summary>
      <div>{children}</div>
    </details>
  );
}

export function Values({ values, none }: { values: JsonObject; none?: string }): VNode | null {
  const entries = Object.entries(values);
  if (entries.length === 0) return none ? <p class="faint">{none}</p> : null;
  return (
    <dl class="values">
      {entries.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd dir="auto">{value === null ? <span class="faint">Not set</span> : exactly(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
