import type { NodeKind } from './graph.ts';

export interface Look {
  shape: 'box' | 'pill' | 'hexagon';
  fill: string;
  /** For the border and the caption. */
  ink: string;
  terminal: 'blue' | 'cyan' | 'gray' | 'green' | 'magenta' | 'yellow';
}

/** What each kind of node looks like, in every format. */
export const LOOKS: Record<NodeKind, Look> = {
  ensemble: { shape: 'box', fill: '#fff1e6', ink: '#b4480b', terminal: 'yellow' },
  flow: { shape: 'box', fill: '#e8f0fe', ink: '#1d4ed8', terminal: 'blue' },
  llm: { shape: 'box', fill: '#f3eafe', ink: '#7326c7', terminal: 'magenta' },
  kb: { shape: 'box', fill: '#e0f5f8', ink: '#0e6f85', terminal: 'cyan' },
  script: { shape: 'box', fill: '#eef7e0', ink: '#4a6b0c', terminal: 'green' },
  tool: { shape: 'pill', fill: '#e6f6ec', ink: '#15733a', terminal: 'green' },
  say: { shape: 'box', fill: '#f4f8ff', ink: '#3b66a8', terminal: 'blue' },
  wait: { shape: 'pill', fill: '#fdebf3', ink: '#b0205f', terminal: 'magenta' },
  branch: { shape: 'hexagon', fill: '#fef7dc', ink: '#8f6200', terminal: 'yellow' },
  set: { shape: 'box', fill: '#f6f7f9', ink: '#566173', terminal: 'cyan' },
  jump: { shape: 'pill', fill: '#ffffff', ink: '#566173', terminal: 'gray' },
  terminal: { shape: 'pill', fill: '#e5e8ee', ink: '#334155', terminal: 'gray' },
};
