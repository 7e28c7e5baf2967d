import type { JsonObject } from '../../../json/json.ts';
import { fitButtons } from '../labels.ts';
import { rewrite, type Dialect } from '../markdown.ts';
import type { Reply } from '../service.ts';
import { split } from '../split.ts';

const MESSAGE_LENGTH = 2000;
const QUICK_REPLIES = { most: 13, length: 20 };

/** Messenger shows markup on some devices only, so it gets none. */
const PLAIN: Dialect = {
  escape: (text) => text,
  styled: (_, text) => text,
  link: (url, label) => (label === '' || label === url ? url : `${label} (${url})`),
};

export function partsOf(replies: Reply[]): JsonObject[] {
  // Quick replies vanish when another message comes, so the last offer goes under the last message.
  const offer = replies.findLast(({ buttons }) => buttons.length > 0)?.buttons ?? [];
  const { buttons, legend } = fitButtons(offer, QUICK_REPLIES);
  const texts = replies.flatMap(({ text, isMarkdown, sources }, at) => {
    const lines = [
      isMarkdown ? rewrite(text, PLAIN) : text,
      ...sources.map((source) => `↳ ${source}`),
      ...(at === replies.length - 1 ? legend : []),
    ];
    return split(lines.join('\n'), MESSAGE_LENGTH, /https?:\/\/\S{1,1000}/g);
  });
  if (buttons.length === 0) return texts.map((text) => ({ text }));

  const last = {
    text: texts.pop() ?? '…',
    quick_replies: buttons.map(({ title, value }) => ({
      content_type: 'text',
      title,
      payload: value,
    })),
  };
  return [...texts.map((text) => ({ text })), last];
}
