import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';

/** Past this a message is shown as it is, since Markdown can be slow to parse. */
const MAX_MARKDOWN_LENGTH = 20_000;

/** Markdown as elements. No text ever becomes HTML, and nothing is fetched. */
export function Markdown({ text }: { text: string }): VNode {
  return <>{useMemo(() => read(text), [text])}</>;
}

/** A link if it leads to the web, and otherwise only its words. */
export function Link({ to, children }: { to: string; children: ComponentChildren }): VNode {
  if (!/^https?:\/\//i.test(to)) return <>{children}</>;
  return (
    <a href={to} title={to} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function read(text: string): ComponentChildren {
  try {
    if (text.length <= MAX_MARKDOWN_LENGTH)
      return show(Lexer.lex(text, { gfm: true, breaks: true }));
  } catch {
    // It is nested too deeply.
  }
  return <p class="exact">{text}</p>;
}

function show(tokens: Token[]): ComponentChildren {
  return tokens.filter(isStandard).map(element);
}

/** Only an extension makes other tokens. */
function isStandard(token: Token): token is MarkedToken {
  return 'raw' in token;
}

function element(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'paragraph':
      return <p dir="auto">{show(token.tokens)}</p>;
    case 'heading':
      return (
        <p dir="auto">
          <strong>{show(token.tokens)}</strong>
        </p>
      );
    case 'text':
      return token.tokens ? show(token.tokens) : token.text;
    case 'escape':
      return token.text;
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return <token.type>{show(token.tokens)}</token.type>;
    case 'codespan':
      return <code dir="ltr">{token.text}</code>;
    case 'code':
      return (
        <pre dir="ltr" tabIndex={0}>
          <code>{token.text}</code>
        </pre>
      );
    case 'link':
      return <Link to={token.href}>{show(token.tokens)}</Link>;
    case 'image':
      return <Link to={token.href}>{token.text || token.href}</Link>;
    case 'list': {
      const items = token.items.map((item) => <li>{show(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case 'table':
      return <Table {...token} />;
    case 'br':
    case 'hr':
      return <token.type />;
    case 'html':
      return token.block ? <p class="exact">{token.raw.trimEnd()}</p> : token.raw;
    case 'space':
    case 'def':
      return null;
    default:
      return token.raw;
  }
}

function Table({ header, rows }: Tokens.Table): VNode {
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {header.map((cell) => (
              <th class={cell.align ?? undefined}>{show(cell.tokens)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell) => (
                <td class={cell.align ?? undefined}>{show(cell.tokens)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
