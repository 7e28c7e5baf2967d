import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';

/** Past this, a message is sent as it stands: the lexer's worst cases would stall the server. */
const LONGEST_MARKDOWN = 30_000;

/** How a service writes what Markdown can say. All but `escape` get text that is escaped already. */
export interface Dialect {
  escape(text: string): string;
  styled(style: 'strong' | 'em' | 'del' | 'codespan' | 'code', text: string): string;
  link(url: string, label: string): string;
}

export function rewrite(markdown: string, dialect: Dialect): string {
  if (markdown.length > LONGEST_MARKDOWN) return dialect.escape(markdown);
  try {
    return blocks(Lexer.lex(markdown, { gfm: true }), dialect, '\n\n');
  } catch {
    // Nesting that is deep enough overflows the lexer's stack.
    return dialect.escape(markdown);
  }
}

/** With no extension in use, every token is one of marked's own. */
function isBuiltIn(token: Token): token is MarkedToken {
  return typeof token.type === 'string';
}

function blocks(tokens: Token[], dialect: Dialect, gap: string): string {
  return tokens
    .filter(isBuiltIn)
    .map((token) => write(token, dialect).trimEnd())
    .filter((text) => text !== '')
    .join(gap);
}

function write(token: MarkedToken, dialect: Dialect): string {
  const inline = (tokens: Token[]): string =>
    tokens
      .filter(isBuiltIn)
      .map((each) => write(each, dialect))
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
      return token.tokens ? inline(token.tokens) : dialect.escape(token.text);
    case 'escape':
      return dialect.escape(token.text);
    case 'heading':
      return dialect.styled('strong', inline(token.tokens));
    case 'strong':
    case 'em':
    case 'del':
      return dialect.styled(token.type, inline(token.tokens));
    case 'code':
    case 'codespan':
      return dialect.styled(token.type, dialect.escape(token.text));
    case 'link':
    case 'image':
      if (token.raw === token.text && token.text !== token.href) return dialect.escape(token.raw);
      return dialect.link(dialect.escape(token.href), inline(token.tokens));
    case 'blockquote':
      return blocks(token.tokens, dialect, '\n').replace(/^/gm, '> ');
    case 'list':
      return token.items.map((item, at) => listItem(token, item, at, dialect)).join('\n');
    case 'table':
      return [token.header, ...token.rows]
        .map((row) => row.map((cell) => inline(cell.tokens)).join(' | '))
        .join('\n');
    case 'hr':
    case 'html':
    case 'list_item':
      return dialect.escape(token.raw);
  }
}

function listItem(list: Tokens.List, item: Tokens.ListItem, at: number, dialect: Dialect): string {
  const bullet = list.ordered ? `${Number(list.start) + at}.` : '•';
  const box = item.task ? (item.checked ? '☑ ' : '☐ ') : '';
  return `${bullet} ${box}${blocks(item.tokens, dialect, '\n').replaceAll('\n', '\n    ')}`;
}
