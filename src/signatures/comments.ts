import type { Tool } from '../program/tool.ts';

/** Undoes the wrapping of a comment's lines, and keeps its paragraphs and lists. */
export function unwrapped(text: string): string {
  return text
    .split('\n')
    .map((line) => line.trim())
    .join('\n')
    .trim()
    .replace(/(?<!\n)\n(?!\n|[-*] |\d+\. )/g, ' ');
}

/** A `@confirm` without a question still asks, in the default wording. */
export function confirmation(name: string, question: string | undefined): Pick<Tool, 'confirm'> {
  return question === undefined ? {} : { confirm: question || `Run ${name}?` };
}

/** Whether a class's doc comment offers its methods as tools. */
export function offersTools(comment: string): boolean {
  return /(?<![^\s*])@tools?(?![\w.-]*\w)/.test(comment);
}
