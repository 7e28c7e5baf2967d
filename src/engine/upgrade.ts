import type { Extracted, TaskRequest } from './request.ts';
import {
  STATE_VERSION,
  type Confirmation,
  type Frame,
  type Question,
  type State,
  type UndoEntry,
  type UserWait,
} from './state.ts';

/** A state as any release has saved it. */
export type SavedState = State | StateV1;

interface StateV1 extends Omit<State, 'version' | 'stack' | 'buttons'> {
  version: 1;
  stack: FrameV1[];
  buttons: { title: string; request?: TaskRequestV1 }[];
}

interface TaskRequestV1 extends Omit<TaskRequest, 'extracted'> {
  heard?: Extracted;
}

interface FrameV1 extends Omit<Frame, 'queue' | 'wait' | 'undoLog' | 'undone'> {
  queue: TaskRequestV1[];
  trail: UndoEntry[];
  retraced: UndoEntry[];
  asking?: { refused: number };
  question?: Question;
  interrupted?: true;
  confirming?: Pick<Confirmation, 'tool' | 'args' | 'message'>;
}

/** The state in today's format. One that is in it already is returned as it is. */
export function upgradeState(saved: SavedState): State {
  if (saved.version !== 1) return saved;
  const buttons = saved.buttons.map(({ title, request }) =>
    request ? { title, request: upgradeRequest(request) } : { title },
  );
  return { ...saved, version: STATE_VERSION, stack: saved.stack.map(upgradeFrame), buttons };
}

function upgradeRequest({ heard, ...rest }: TaskRequestV1): TaskRequest {
  return { ...rest, ...(heard && { extracted: heard }) };
}

function upgradeFrame(frame: FrameV1): Frame {
  const { trail, retraced, asking, question, interrupted, confirming, ...rest } = frame;
  let wait: UserWait | undefined;
  if (confirming && question) wait = { for: 'confirmation', question, ...confirming };
  else if (asking)
    wait = { for: 'value', ...(question && { question }), invalidAnswers: asking.refused };
  else if (question) wait = { for: 'message', question };

  const upgraded = {
    ...rest,
    queue: rest.queue.map(upgradeRequest),
    undoLog: trail,
    undone: retraced,
  };
  if (interrupted)
    return { ...upgraded, wait: { for: 'digression', ...(wait && { suspended: wait }) } };
  return { ...upgraded, ...(wait && { wait }) };
}
