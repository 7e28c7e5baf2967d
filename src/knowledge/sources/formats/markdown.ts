import { Lexer, type Token, type Tokens } from 'marked';
import type { Section } from '../../document.ts';
import { sectionsOf, type TextBlock } from './outline.ts';

const FRONT_MATTER = /^---\n(?=[\w-]+:).*?\n---(\n|$)/s;

export function readMarkdown(text: string): Section[] {
  return sectionsOf(new Lexer().blockTokens(text.replace(FRONT_MATTER, ''), []).flatMap(blocksOf));
}

function blocksOf(token: Token): TextBlock[] {
  if (isHeading(token)) return [{ text: token.text, level: token.depth }];
  const isComment = token.type === 'html' && /^<!--(?:(?!-->).)*-->\s*$/s.test(token.raw);
  return isComment || token.type === 'hr' ? [] : [{ text: token.raw }];
}

function isHeading(token: Token): token is Tokens.Heading {
  return token.type === 'heading';
}
