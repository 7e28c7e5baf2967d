/** The parts of a ReAct transcript, under their keys in YAML, with their usual labels. */
export const REACT_LABELS = {
  thought: 'Thought',
  tool: 'Tool',
  tool_input: 'Tool Input',
  observation: 'Observation',
  final_answer: 'Final Answer',
};

export type ReactPart = keyof typeof REACT_LABELS;

/** How an agent uses tools through plain text. */
export interface React {
  template?: string;
  examples: string[];
  labels: Record<ReactPart, string>;
  /** Regular expressions that find a label, in place of the usual ones. */
  patterns: Record<ReactPart, string | undefined>;
  stop: string[];
}

export const REACT_SLOT = /\$\{\s*([^{}]*?)\s*\}/g;
export const REACT_SLOTS = ['prompt', 'tools', 'tool_names', 'examples'] as const;

export function labelPattern(source: string): RegExp {
  return new RegExp(source, 'im');
}

export function forEachPart<T>(valueOf: (part: ReactPart) => T): Record<ReactPart, T> {
  return {
    thought: valueOf('thought'),
    tool: valueOf('tool'),
    tool_input: valueOf('tool_input'),
    observation: valueOf('observation'),
    final_answer: valueOf('final_answer'),
  };
}
