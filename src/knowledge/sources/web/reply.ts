import type { Section } from '../../document.ts';

/** What an address gave, as it is cached. */
export type Reply =
  | { kind: 'page'; sections: Section[]; links: string[] }
  | { kind: 'robots'; text: string }
  | { kind: 'moved'; to: string }
  | { kind: 'foreign'; type: string }
  | { kind: 'unreadable'; why: string };

export interface Visit {
  /** In milliseconds since the epoch. */
  at: number;
  etag?: string;
  modified?: string;
  reply: Reply;
}
