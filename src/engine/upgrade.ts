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

interface StateV1 extends Omit<State, 'version' | 'stack'> {
  version: 1;
  stack: FrameV1[];
}

interface FrameV1 extends Omit<Frame, 'wait' | 'undoLog' | 'undone'> {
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
  return { ...saved, version: STATE_VERSION, stack: saved.stack.map(upgradeFrame) };
}

function upgradeFrame(frame: FrameV1): Frame {
  const { trail, retraced, asking, question, interrupted, confirming, ...rest } = frame;
  let wait: UserWait | undefined;
  if (confirming && question) wait = { for: 'confirmation', question, ...confirming };
  else if (asking)
    wait = { for: 'value', ...(question && { question }), invalidAnswers: asking.refused };
  else if (question) wait = { for: 'message', question };

  const upgraded = { ...rest, undoLog: trail, undone: retraced };
  if (interrupted)
    return { ...upgraded, wait: { for: 'digression', ...(wait && { suspended: wait }) } };
  return { ...upgraded, ...(wait && { wait }) };
}
