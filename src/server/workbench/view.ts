import type { Diagnostic } from '../../diagnostics/diagnostic.ts';

/** A bot as the workbench's page gets it, at the start and after each save. It holds no secret. */
export interface BotView {
  /** Counts the saves. */
  revision: number;
  /** When the files were read, in milliseconds since 1970. */
  readAt: number;
  /** Why the last save was not taken. The last good bot is then still running. */
  refusal?: string;
  /** As they are on disk, the entry first. */
  files: FileView[];
  /** Each `span.file` is relative to the bot's folder, as a file's `name` is. */
  diagnostics: Diagnostic[];
  /** Of the bot that is running. */
  agents: AgentView[];
}

export interface FileView {
  name: string;
  lines: Token[][];
  /** The running bot was made from another text, so its steps' lines don't hold for this one. */
  isAhead: boolean;
}

export interface Token {
  kind: 'key' | 'text' | 'literal' | 'slot' | 'comment' | 'mark';
  text: string;
}

export interface AgentView extends Line {
  name: string;
  steps: StepView[];
}

export interface StepView extends Line {
  id: string;
  /** As its box in the graph says it. */
  caption: string;
  text: string;
}

export interface Line {
  file: string;
  line: number;
}

/** An element of an SVG. It goes as data, so that the page never has to parse markup. */
export interface Shape {
  tag: string;
  attributes: Record<string, string>;
  children: (Shape | string)[];
  /** What it stands for, if it is the box of an agent or a step. */
  spot?: Spot;
}

/** A step of an agent, or without an id the agent as a whole. */
export interface Spot {
  agent: string;
  id?: string;
}
