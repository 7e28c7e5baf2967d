/** What a bot's files may hold. Input past one of these is refused before it costs much. */
export const BOUNDS = {
  fileBytes: 2 * 1024 * 1024,
  includedFiles: 1000,
  /** Lists and mappings inside each other. */
  yamlDepth: 100,
  /** Values that a file's aliases stand for, all together. */
  aliasedValues: 100_000,
  /** Characters that a file's aliases stand for, all together. */
  aliasedCharacters: 10_000_000,
  /** Brackets in an expression, and blocks and partials in a template, inside each other. */
  nesting: 32,
  /** Values in one expression. */
  terms: 1000,
  /** Characters of an exit policy that are read for times. */
  shortText: 2000,
  /** Partials that one template takes in, each time that it is filled. */
  inclusions: 10_000,
} as const;
