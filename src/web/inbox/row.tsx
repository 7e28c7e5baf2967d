import type { VNode } from 'preact';
import type { ListedConversation, ConversationStatus } from '../../server/desk-wire.ts';
import { Icon } from './icon.tsx';
import { Avatar, Wait } from './parts.tsx';
import { ago, momentText, STATUSES, titleOf } from './words.ts';

const SPEAKERS = { user: 'user', bot: 'bot', person: 'release' } as const;
const SPEAKER_NAMES = { user: 'Customer', bot: 'Bot', person: 'Team' };

interface RowProps {
  conversation: ListedConversation;
  link: string;
  isOpen: boolean;
  isTabStop: boolean;
  hasDraft: boolean;
  me: string;
  now: number;
}

export function Row(props: RowProps): VNode {
  const { conversation, link, isOpen, isTabStop, hasDraft, me, now } = props;
  const { id, status, escalation, preview, previewBy = 'user', updatedAt } = conversation;
  const { person, queue, tasks } = escalation ?? {};
  // The latest may be only the request for a person. The first is what the customer came for.
  const task = tasks?.at(-1);
  const isUnanswered = person !== undefined && previewBy === 'user';
  return (
    <li>
      <a class="row" href={link} aria-current={isOpen || undefined} tabIndex={isTabStop ? 0 : -1}>
        <Avatar kind="customer" name={id} />
        <span class="top">
          <bdi class="name">{titleOf(id)}</bdi>{' '}
          {hasDraft && !isOpen && <span class="draft">Draft</span>}{' '}
          {isUnanswered && <span class="dot" role="img" aria-label="Needs a reply" />}
          {escalation && !person ? (
            <Wait since={escalation.since} until={escalation.until} />
          ) : (
            <time dateTime={updatedAt} title={momentText(updatedAt)}>
              {ago(Date.parse(updatedAt), now)}
            </time>
          )}
        </span>{' '}
        <span class={isUnanswered ? 'preview new' : 'preview'}>
          {preview && <Icon name={SPEAKERS[previewBy]} />}
          {preview && <span class="unseen">{SPEAKER_NAMES[previewBy]}: </span>}
          {preview ? <bdi>{preview}</bdi> : <i>No messages yet</i>}
        </span>{' '}
        <span class="tags" hidden={status === 'waiting'}>
          {(person !== undefined || !escalation) && <Status {...{ status, person, me }} />}{' '}
          {queue && <span class="tag"># {queue}</span>}{' '}
          {task && <span class="tag">{task.title}</span>}
        </span>
      </a>
    </li>
  );
}

interface StatusProps {
  status: ConversationStatus;
  person: string | undefined;
  me: string;
}

export function Status({ status, person, me }: StatusProps): VNode {
  if (person !== undefined) {
    return <span class="tag status taken">With {person === me ? 'you' : <bdi>{person}</bdi>}</span>;
  }
  const text = status === 'escalated' ? 'Needs a person' : STATUSES[status];
  return <span class={`tag status is-${status}`}>{text}</span>;
}
