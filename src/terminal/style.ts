import { Chalk } from 'chalk';
import { hasColor } from './color.ts';

/** Only the sixteen named colours, so that the user's own theme decides how they look. */
export const style = new Chalk({ level: hasColor(process.stdout) ? 1 : 0 });

export type Paint = (text: string) => string;
