import type { MarkedToken, Token, Tokens } from 'marked';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Words } from '../../markdown/literal.ts';
import { isBuiltIn, numbersOf, readMarkdown } from '../../markdown/read.ts';

const LINKABLE = /^(?:https?:\/\/|mailto:|tel:)/i;

/** Markdown as elements. No text ever becomes HTML, and nothing is fetched. */
export function Markdown({ text, literal }: Words): VNode {
  return <>{useMemo(() => show(readMarkdown({ text, literal })), [text, literal])}</>;
}

/** A link if it leads to the web, an email address or a phone, and otherwise only its words. */
export function Link({ to, children }: { to: string; children: ComponentChildren }): VNode {
  if (!LINKABLE.test(to)) return <>{children}</>;
  return (
    <a
      href={to}
      title={to}
      target={/^h/i.test(to) ? '_blank' : undefined}
      rel="noopener noreferrer"
    >
      {children}
    </a>
  );
}

function show(tokens: Token[]): ComponentChildren {
  return tokens.filter(isBuiltIn).map(element);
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
    case 'image': {
      const { href, text, tokens } = token;
      // An address that can't be followed can still be read.
      const isLost = !LINKABLE.test(href) && text !== '' && href !== '' && href !== text;
      return (
        <Link to={href}>
          {text === '' ? href : token.type === 'link' ? show(tokens) : text}
          {isLost && ` (${href})`}
        </Link>
      );
    }
    case 'list': {
      const numbers = token.ordered ? numbersOf(token) : [];
      const items = token.items.map((item, at) => <li value={numbers[at]}>{show(item.tokens)}</li>);
      return token.ordered ? <ol start={numbers[0]}>{items}</ol> : <ul>{items}</ul>;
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
