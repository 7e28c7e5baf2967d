import type { Section } from '../../document.ts';

export interface Content {
  sections: Section[];
  /** As a page writes them, so perhaps relative. */
  links?: string[];
  /** What a page says its links are relative to. */
  base?: string;
}
