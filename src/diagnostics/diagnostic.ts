/** A range in a file. Lines and columns count from 1, and the end is exclusive. */
export interface Span {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** An error or a warning about a bot. */
export interface Diagnostic {
  severity: 'error' | 'warning';
  /** The rule's stable name, such as `unknown-tool`. */
  code: string;
  /** What is wrong. */
  message: string;
  span: Span;
  /** What to write instead. */
  remedy: string;
  /** An edit that is sure to be what the author meant. */
  fix?: { span: Span; text: string };
  /** The lines by which a value or a conversation gets to the fault, in order. */
  path?: PathStep[];
}

export interface PathStep {
  span: Span;
  /** What happens there. */
  note: string;
}
