import type { Diagnostic } from '../../diagnostics/diagnostic.ts';

/** A bot as the workbench's page gets it, at the start and after each save. */
export interface BotView {
  /** Counts the saves. */
  revision: number;
  /** When the files were read, in milliseconds since 1970. */
  readAt: number;
  /** Why the last save was not loaded. The last good bot is then still running. */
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
  lines: YamlToken[][];
  /** If so, the line numbers of the running bot's steps don't apply to this text. */
  isNewerThanBot: boolean;
}

export interface YamlToken {
  kind: 'key' | 'text' | 'literal' | 'slot' | 'comment' | 'mark';
  text: string;
}

export interface AgentView extends FileLine {
  name: string;
  steps: StepView[];
}

export interface StepView extends FileLine {
  id: string;
  /** The same as in its box in the graph. */
  caption: string;
  text: string;
}

export interface FileLine {
  file: string;
  line: number;
}

/** An element of an SVG. It goes as data, so that the page never has to parse markup. */
export interface SvgNode {
  tag: string;
  attributes: Record<string, string>;
  children: (SvgNode | string)[];
  /** What it stands for, if it is the box of an agent or a step. */
  stepRef?: StepRef;
}

/** A step of an agent, or without an id the agent as a whole. */
export interface StepRef {
  agent: string;
  id?: string;
}
