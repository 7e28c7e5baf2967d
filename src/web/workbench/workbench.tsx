import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { counted } from '../../diagnostics/report.ts';
import type { BotView, FileLine, StepRef } from '../../server/workbench/view.ts';
import { Chat } from '../chat/chat.tsx';
import { Args } from './args.tsx';
import type { WorkbenchClient, WorkbenchState } from './client.ts';
import { Graph } from './graph.tsx';
import { Source } from './source.tsx';
import { Trace } from './trace.tsx';
import { eventsOf, lastStepOf } from './turns.ts';

/** What the user has selected instead of the latest step. The next turn clears it. */
interface UserSelection {
  turn?: number;
  stepRef?: StepRef;
}

export function Workbench({ client }: { client: WorkbenchClient }): JSX.Element {
  const [, setState] = useState(client.state);
  const [choice, choose] = useState<UserSelection>({});
  useLayoutEffect(() => client.subscribe(() => setState(client.state)), [client]);
  const { view, turns, args } = client.state;
  useLayoutEffect(() => choose({}), [turns.length]);

  const soFar = turns.filter(({ number }) => number <= (choice.turn ?? Infinity));
  const turn = soFar.at(-1);
  const stepRef = choice.stepRef ?? lastStepOf(soFar);
  const onPick = (picked: StepRef): void => choose({ ...choice, stepRef: picked });
  return (
    <main class="workbench">
      <div class="talk">
        <Chat client={client.chat} title={client.bot} />
        <Status {...client.state} />
      </div>
      {view && (
        <>
          <Source view={view} current={lineOf(view, stepRef)} />
          <Graph {...{ client, view, stepRef, onPick }} passed={eventsOf(turn, 'step')} />
          <Trace
            {...{ turns, turn, stepRef, onPick }}
            agents={view.agents}
            onChoose={(number) => choose({ turn: number })}
          />
          <Args args={args} turns={soFar} />
        </>
      )}
    </main>
  );
}

function lineOf({ agents }: BotView, stepRef: StepRef | undefined): FileLine | undefined {
  const agent = agents.find(({ name }) => name === stepRef?.agent);
  return stepRef?.id === undefined ? agent : agent?.steps.find(({ id }) => id === stepRef.id);
}

function Status(state: WorkbenchState): JSX.Element {
  const [tone, words] = statusOf(state);
  return (
    <p class={`status is-${tone}`} role="status">
      {words}
    </p>
  );
}

function statusOf({ view, isConnected }: WorkbenchState): [tone: string, words: string] {
  if (!view || !isConnected) return ['warning', 'Not connected to the server.'];
  if (view.refusal) return ['error', `Not reloaded: the last good bot is running. ${view.refusal}`];
  const { length } = view.diagnostics;
  const warnings = length > 0 ? ` It has ${counted(length, 'warning')}.` : '';
  if (view.revision === 0) return ['fine', `Save a file, and the bot reloads.${warnings}`];
  return ['fine', `Reloaded at ${new Date(view.readAt).toLocaleTimeString()}.${warnings}`];
}
