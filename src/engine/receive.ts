import type { Language } from '../language/language.ts';
import type { Turn } from './turn.ts';

const CLICK = /^\s*\/click:\s*(.*?)\s*$/s;

/** Makes the user's message the one that the conversation is about. */
export function receive(turn: Turn, text: string, images: string[]): void {
  const { state } = turn;
  const { language } = turn.reader;
  const titles = state.buttons.map(({ title }) => title);
  const [suggestion, ...others] = state.buttons.filter(({ request }) => request);
  const accepted = others.length === 0 && language.isClearYes(text) ? suggestion?.title : undefined;
  const click = CLICK.exec(text)?.[1] ?? accepted ?? chosenTitle(text, titles, language);
  const frame = state.stack.at(-1);

  state.message = { text, claims: {}, ...(click !== undefined && { click }) };
  state.transcript.push({
    kind: 'user',
    text: click ?? text,
    ...(images.length > 0 && { images }),
    ...(frame?.round && { roundOf: frame.agent }),
  });
  turn.unread = 'new';
  turn.owesReply = true;

  const request = state.buttons.find(({ title }) => title === click)?.request;
  if (request && frame) {
    frame.queue.unshift(request);
    turn.unread = false;
  } else if (frame) {
    // Its question was the last thing asked, so it need not be asked again.
    delete frame.interrupted;
  }
  state.buttons = [];
}

function chosenTitle(text: string, titles: string[], language: Language): string | undefined {
  const named =
    titles.find((title) => title.toLowerCase() === text.trim().toLowerCase()) ??
    titles.find((title) => language.isSameWording(title, text));
  // Among buttons such as "10" and "20", a "2" is not a position.
  const isNumber = /^\s*\d+\s*$/.test(text) && titles.some((title) => /^\W*\d/.test(title));
  return named ?? (isNumber ? undefined : titles[language.positionIn(text, titles.length) ?? -1]);
}
