import { countedWithCommas } from '../../terminal/numbers.ts';
import { printableLine } from '../../terminal/printable.ts';
import { style } from '../../terminal/style.ts';
import { clip, graphemes, hangingIndent, indent, pad, widthOf } from '../../terminal/wrap.ts';
import type { Composer } from '../composer.ts';
import type { InputDraft } from '../input/draft.ts';
import { draftLines, type DraftLines } from './draft-lines.ts';

const MAX_DRAFT_ROWS = 10;
const MAX_QUEUED_ROWS = 3;

/** The input area: the choices, the editor between two lines, and the footer. */
export function promptLines(
  composer: Composer,
  status: string,
  { width, height }: { width: number; height: number },
): DraftLines {
  const inner = width - 2;
  const share = Math.max(Math.floor(height / 3), 1);
  const accent = composer.isConfirming ? style.yellow : style.dim;
  const rule = accent('─'.repeat(width));
  const shown = composer.isHiding ? masked(composer.draft) : composer.draft;
  const draft = draftLines(shown, inner, Math.min(share, MAX_DRAFT_ROWS));
  const editor =
    composer.draft.text === '' ? [style.dim(clip(placeholder(composer), inner))] : draft.lines;
  const above = [
    ...indent([...choiceLines(composer, inner, share), ...queueLines(composer, inner)]),
    rule,
  ];
  const menu = menuLines(composer, inner, Math.max(height - above.length - 2, 1));
  const below = menu.length > 0 ? menu : indent([footer(hint(composer), status, inner)]);
  return {
    lines: [...above, ...hangingIndent(editor, style.cyan.bold('❯ ')), rule, ...below],
    cursor: { x: draft.cursor.x + 2, y: draft.cursor.y + above.length },
  };
}

function masked({ text, cursor }: InputDraft): InputDraft {
  const dots = (part: string): string => '•'.repeat([...graphemes(part)].length);
  return { text: dots(text), cursor: dots(text.slice(0, cursor)).length, cut: '' };
}

function placeholder({ isConfirming, isHiding, isBusy, choices }: Composer): string {
  if (isHiding && !isBusy) return 'What you type is hidden';
  if (isConfirming) return 'y or n, then Enter; or say what to change';
  return choices.length > 0 ? 'Choose a button, or type a message' : '';
}

function hint(composer: Composer): string {
  const { isLeaving, isBusy, isConfirming, choices, deferred, draft } = composer;
  const lines = draft.text.split('\n').length;
  if (isLeaving) return 'Ctrl-C again to leave';
  if (composer.isHiding && !isBusy) return 'Enter sends · Esc opens the commands';
  if (isConfirming && deferred) return 'What you typed or pasted is kept for after your answer';
  if (lines > 1) return `${countedWithCommas(lines, 'line')} · Enter sends · Ctrl-J adds a line`;
  if (isConfirming) return '← → choose · Enter answers · Esc refuses';
  if (choices.length > 0 && draft.text === '') return '← → choose · Enter clicks';
  return isBusy ? '' : '/help for commands and keys';
}

/** If both don't fit, only the hint is shown. */
function footer(left: string, right: string, width: number): string {
  const room = width - widthOf(right);
  return style.dim(widthOf(left) + 2 <= room ? pad(left, room) + right : clip(left, width));
}

/** The choices side by side, in the rows around the chosen one. */
function choiceLines({ choices, chosen, menu }: Composer, width: number, height: number): string[] {
  const rows: string[] = [];
  let chosenRow = 0;
  choices.forEach((title, index) => {
    const isChosen = index === chosen && menu.length === 0;
    const label = clip(printableLine(title), width - 4);
    const button = isChosen
      ? style.cyan.inverse.bold(`[▸${label} ]`)
      : `${style.dim('[')} ${style.cyan(label)} ${style.dim(']')}`;
    const last = rows.at(-1);
    if (last === undefined || widthOf(`${last}  ${button}`) > width) rows.push(button);
    else rows[rows.length - 1] = `${last}  ${button}`;
    if (isChosen) chosenRow = rows.length - 1;
  });
  return around(rows, chosenRow, height);
}

function queueLines({ queue, isAskingSecret }: Composer, width: number): string[] {
  return queue
    .slice(-MAX_QUEUED_ROWS)
    .map((message) => (isAskingSecret ? '•••' : message))
    .map((message) => style.dim(clip(`waiting: ${printableLine(message)}`, width)));
}

function menuLines({ menu, chosen = 0 }: Composer, width: number, height: number): string[] {
  const rows = menu.map(({ name, summary }, index) => {
    const row = clip(pad(name, 10) + summary, width);
    return index === chosen ? style.cyan(`▸ ${row}`) : style.dim(`  ${row}`);
  });
  return around(rows, chosen, height);
}

function around(rows: string[], index: number, height: number): string[] {
  const top = Math.max(index - height + 1, 0);
  return rows.slice(top, top + height);
}
