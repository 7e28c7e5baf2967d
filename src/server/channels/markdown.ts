import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';

/** Past this, a message is sent as it stands: the lexer's worst cases would stall the server. */
const MAX_MARKDOWN_LENGTH = 30_000;

/** A service's markup. `styled` and `link` get text that is already escaped. */
export interface Markup {
  escape(text: string): string;
  styled(style: 'strong' | 'em' | 'del' | 'codespan' | 'code', text: string): string;
  link(url: string, label: string): string;
}

export function convertMarkdown(markdown: string, markup: Markup): string {
  if (markdown.length > MAX_MARKDOWN_LENGTH) return markup.escape(markdown);
  try {
    return blocks(Lexer.lex(markdown, { gfm: true }), markup, '\n\n');
  } catch {
    // Nesting that is deep enough overflows the lexer's stack.
    return markup.escape(markdown);
  }
}

/** With no extension in use, every token is one of marked's own. */
function isBuiltIn(token: Token): token is MarkedToken {
  return typeof token.type === 'string';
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
    case 'list':
      return token.items.map((item, at) => listItem(token, item, at, markup)).join('\n');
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

function listItem(list: Tokens.List, item: Tokens.ListItem, at: number, markup: Markup): string {
  const bullet = list.ordered ? `${Number(list.start) + at}.` : '•';
  const box = item.task ? (item.checked ? '☑ ' : '☐ ') : '';
  return `${bullet} ${box}${blocks(item.tokens, markup, '\n').replaceAll('\n', '\n    ')}`;
}
