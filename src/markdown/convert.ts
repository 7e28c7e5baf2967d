import type { MarkedToken, Token, Tokens } from 'marked';
import type { Words } from './literal.ts';
import { isBuiltIn, numbersOf, readMarkdown } from './read.ts';

/** A service's markup. `styled` and `link` get text that is already escaped. */
export interface Markup {
  escape(text: string): string;
  styled(style: 'strong' | 'em' | 'del' | 'codespan' | 'code', text: string): string;
  link(url: string, label: string): string;
}

export const PLAIN: Markup = {
  escape: (text) => text,
  styled: (_, text) => text,
  link: (url, label) => (label === '' || label === url ? url : `${label} (${url})`),
};

export function convertMarkdown(words: Words, markup: Markup): string {
  return blocks(readMarkdown(words), markup, '\n\n');
}

function blocks(tokens: Token[], markup: Markup, gap: string): string {
  return tokens
    .filter(isBuiltIn)
    .map((token) => write(token, markup).trimEnd())
    .filter((text) => text !== '')
    .join(gap);
}

function write(token: MarkedToken, markup: Markup): string {
  const inline = (tokens: Token[]): string =>
    tokens
      .filter(isBuiltIn)
      .map((each) => write(each, markup))
      .join('');
  switch (token.type) {
    case 'space':
    case 'def':
    case 'checkbox':
      return '';
    case 'br':
      return '\n';
    case 'paragraph':
      return inline(token.tokens);
    case 'text':
      return token.tokens ? inline(token.tokens) : markup.escape(token.text);
    case 'escape':
      return markup.escape(token.text);
    case 'heading':
      return markup.styled('strong', inline(token.tokens));
    case 'strong':
    case 'em':
    case 'del':
      return markup.styled(token.type, inline(token.tokens));
    case 'code':
    case 'codespan':
      return markup.styled(token.type, markup.escape(token.text));
    case 'link':
    case 'image':
      if (token.raw === token.text && token.text !== token.href) return markup.escape(token.raw);
      return markup.link(markup.escape(token.href), inline(token.tokens));
    case 'blockquote':
      return blocks(token.tokens, markup, '\n').replace(/^/gm, '> ');
    case 'list': {
      const numbers = token.ordered ? numbersOf(token) : [];
      return token.items.map((item, at) => listItem(item, numbers[at], markup)).join('\n');
    }
    case 'table':
      return [token.header, ...token.rows]
        .map((row) => row.map((cell) => inline(cell.tokens)).join(' | '))
        .join('\n');
    case 'hr':
    case 'html':
    case 'list_item':
      return markup.escape(token.raw);
  }
}

function listItem(item: Tokens.ListItem, number: number | undefined, markup: Markup): string {
  const bullet = number === undefined ? '•' : `${number}.`;
  const box = item.task ? (item.checked ? '☑ ' : '☐ ') : '';
  return `${bullet} ${box}${blocks(item.tokens, markup, '\n').replaceAll('\n', '\n    ')}`;
}
