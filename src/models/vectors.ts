type TextKind = 'query' | 'passage';

/** What some families of models were trained to see before a text, by the model's name. */
const PREFIXES: [RegExp, Record<TextKind, string>][] = [
  [/\be5-(small|base|large)(?!.*instruct)/i, { query: 'query: ', passage: 'passage: ' }],
  [/\bnomic-embed-text/i, { query: 'search_query: ', passage: 'search_document: ' }],
  [
    /\bbge-\w+-en|\bmxbai-embed-large/i,
    { query: 'Represent this sentence for searching relevant passages: ', passage: '' },
  ],
];

export function prefixFor(model: string, kind: TextKind): string {
  return PREFIXES.find(([family]) => family.test(model))?.[1][kind] ?? '';
}

export function unitVector(vector: Float32Array): Float32Array {
  const length = Math.sqrt(vector.reduce((total, value) => total + value * value, 0));
  return length > 0 ? vector.map((value) => value / length) : vector;
}
