import type { ComponentChildren, JSX } from 'preact';
import type { ModelMessage, ModelRequest, ToolRequest } from '../../engine/ports.ts';
import { counted } from './figures.ts';
import type { EventOf } from './turns.ts';

interface Props {
  request: ModelRequest;
  /** Missing if the call failed. */
  reply?: NonNullable<EventOf<'usage'>['call']>['reply'];
}

/** All that a model got, and what it gave. */
export function ModelCall({ request, reply }: Props): JSX.Element {
  const { system, messages, tools, answer } = request;
  return (
    <dl class="parts">
      <Part name="system">{system}</Part>
      {messages.map((message, index) => (
        <Part key={index} name={message.role}>
          {wordsOf(message)}
        </Part>
      ))}
      {tools.length > 0 && (
        <Part name={counted(tools.length, 'tool')}>
          {tools.map(({ name, description, parameters }) => (
            <details key={name}>
              <summary>
                {name} <span class="dim">{description}</span>
              </summary>
              {JSON.stringify(parameters, null, 2)}
            </details>
          ))}
        </Part>
      )}
      {answer && (
        <Part name="schema">
          <details>
            <summary>{answer.name}</summary>
            {JSON.stringify(answer.schema, null, 2)}
          </details>
        </Part>
      )}
      {reply && (
        <Part name={reply.outcome === 'done' ? 'reply' : `reply, ${reply.outcome}`}>
          <b>{withCalls(reply.text, reply.calls)}</b>
        </Part>
      )}
    </dl>
  );
}

export function Part({
  name,
  children,
}: {
  name: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function wordsOf(message: ModelMessage): string {
  if (message.role === 'assistant') return withCalls(message.text, message.calls);
  const images = message.role === 'user' ? (message.images?.length ?? 0) : 0;
  return images > 0 ? `${message.text}\n(${counted(images, 'image')})` : message.text;
}

function withCalls(text: string, calls: ToolRequest[] = []): string {
  const lines = [text, ...calls.map((call) => `${call.name}(${call.arguments})`)];
  return lines.filter((line) => line !== '').join('\n');
}
