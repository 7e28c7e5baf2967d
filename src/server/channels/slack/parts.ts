import type { JsonObject } from '../../../json/json.ts';
import { fitButtons } from '../labels.ts';
import { rewrite } from '../markdown.ts';
import type { Button, Reply } from '../service.ts';
import { escape, MRKDWN, splitEscaped, splitMrkdwn } from './mrkdwn.ts';

const SECTION_LENGTH = 3000;
const BUTTONS = { most: 25, length: 75 };

export function partsOf(replies: Reply[]): JsonObject[] {
  return replies.flatMap((reply) => {
    const { buttons, legend } = fitButtons(reply.buttons, BUTTONS);
    const notes = [...reply.sources.map((source) => `↳ ${source}`), ...legend].map(escape);
    const body = reply.isMarkdown ? rewrite(reply.text, MRKDWN) : escape(reply.text);
    const whole = [body, ...notes].join('\n');
    const pieces = (reply.isMarkdown ? splitMrkdwn : splitEscaped)(whole, SECTION_LENGTH);
    if (pieces.length === 0 && buttons.length > 0) pieces.push('…');

    return pieces.map((text, at): JsonObject => ({
      // For notifications. The blocks are what is shown.
      text,
      blocks: [
        // Without `verbatim`, Slack would make a mention of a bare @channel.
        {
          type: 'section',
          text: reply.isMarkdown ? { type: 'mrkdwn', text, verbatim: true } : plain(text),
        },
        ...(at === pieces.length - 1 && buttons.length > 0
          ? [{ type: 'actions', elements: buttons.map(element) }]
          : []),
      ],
    }));
  });
}

function element({ title, value }: Button): JsonObject {
  // Escapes may have made it too long again.
  const [label = '…'] = splitEscaped(escape(title), BUTTONS.length);
  return { type: 'button', text: plain(label), action_id: value, value };
}

function plain(text: string): JsonObject {
  return { type: 'plain_text', text, emoji: false };
}
