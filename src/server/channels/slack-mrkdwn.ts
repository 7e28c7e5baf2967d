import { split } from './limits.ts';
import type { Markup } from './markdown.ts';

const FENCE = '```';
const MARKS = { strong: '*', em: '_', del: '~', codespan: '`' };
const MAX_LINK_LENGTH = 1500;

/** With these three escaped, no text can mention anyone, or pass for a link. */
export function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

export const MRKDWN: Markup = {
  escape,
  styled: (style, text) =>
    style === 'code' ? `${FENCE}\n${text}\n${FENCE}` : MARKS[style] + text + MARKS[style],
  link(url, label) {
    const isBare = label === '' || label === url;
    // Any other target, such as !channel, would be a command to Slack.
    const isLink = /^(?:https?:\/\/|mailto:)[^\s|]+$/i.test(url) && !/[<\n]/.test(label);
    if (!isLink || url.length + label.length > MAX_LINK_LENGTH)
      return isBare ? url : `${label} (${url})`;
    return isBare ? `<${url}>` : `<${url}|${label}>`;
  },
};

export function splitEscaped(text: string, limit: number): string[] {
  return split(text, limit, /&\w+;|<[^<>]*>|```/g);
}

/** Code that runs over the end of a piece is closed there, and opened again in the next. */
export function splitMrkdwn(text: string, limit: number): string[] {
  let isInCode = false;
  return splitEscaped(text, limit - 2 * `${FENCE}\n`.length).map((piece) => {
    const opened = isInCode ? `${FENCE}\n${piece}` : piece;
    isInCode = opened.split(FENCE).length % 2 === 0;
    return isInCode ? `${opened}\n${FENCE}` : opened;
  });
}

/** What the user typed, before Slack escaped it and marked up its links and mentions. */
export function fromMrkdwn(text: string): string {
  return text
    .replace(/<([^<>|]*)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) =>
      asTyped(target, label),
    )
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&');
}

function asTyped(target: string, label: string | undefined): string {
  if (target.startsWith('!')) return label || `@${target.slice(1)}`;
  if (/^[@#]/.test(target)) return label ? target.charAt(0) + label : target;
  if (!label) return target.replace(/^mailto:/, '');
  return target.endsWith(label) || target.startsWith('tel:') ? label : `${label} (${target})`;
}
