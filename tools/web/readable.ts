import { Parser } from 'htmlparser2';
import { oneLine } from './limits.ts';

const SKIPPED_TAGS =
  /^(script|style|noscript|template|svg|iframe|nav|footer|select|button|dialog)$/;
const BLOCK =
  /^(p|div|h[1-6]|li|tr|br|hr|d[ltd]|[uo]l|pre|table|caption|section|article|main|header|aside|blockquote|figcaption|address|summary)$/;
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
/** The parser's time grows with the square of the depth. */
const MAX_DEPTH = 1000;

/** How the text inside an element is treated. */
interface TextScope {
  skipped: boolean;
  title: boolean;
  main: boolean;
  preformatted: boolean;
}

const OUTSIDE: TextScope = { skipped: false, title: false, main: false, preformatted: false };

/** A page's title and its text, a block to a line: that of `<main>`, if it has any. */
export function readableText(html: string): { title: string; text: string } {
  const scopes: TextScope[] = [];
  const found = { title: '', main: '', all: '' };
  const scope = (): TextScope => scopes.at(-1) ?? OUTSIDE;
  let last = '\n';
  const write = (text: string): void => {
    const { skipped, title, main, preformatted } = scope();
    const piece = !preformatted && /\s/.test(last) ? text.replace(/^ /, '') : text;
    if (skipped || !piece) return;
    last = piece.slice(-1);
    found[title ? 'title' : 'all'] += piece;
    if (main) found.main += piece;
  };
  const endLine = (name: string): void => {
    if (BLOCK.test(name) && last !== '\n') write('\n');
  };

  new Parser({
    onopentag(name, attributes): void {
      if (scopes.length >= MAX_DEPTH) throw new Error(`The page nests over ${MAX_DEPTH} elements.`);
      const outer = scope();
      const isHidden = 'hidden' in attributes || HIDING_STYLE.test(attributes.style ?? '');
      scopes.push({
        skipped: outer.skipped || isHidden || SKIPPED_TAGS.test(name),
        title: name === 'title',
        main: outer.main || name === 'main' || attributes.role === 'main',
        preformatted: outer.preformatted || name === 'pre',
      });
      endLine(name);
      if (/^h[1-6]$/.test(name)) write(`${'#'.repeat(Number(name[1]))} `);
      if (name === 'li') write('- ');
      if (/^t[dh]$/.test(name) && last !== '\n') write(' | ');
    },
    ontext: (text) => write(scope().preformatted ? text : text.replace(/\s+/g, ' ')),
    onclosetag(name): void {
      endLine(name);
      scopes.pop();
    },
  }).end(html);

  const lines = (found.main.trim() || found.all.trim()).split('\n');
  return { title: oneLine(found.title), text: lines.map((line) => line.trimEnd()).join('\n') };
}
