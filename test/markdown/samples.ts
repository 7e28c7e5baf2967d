/** Text that other readers of Markdown change. */
export const AS_WRITTEN = [
  '2~3 minutes at 70~80 °C',
  '~5 to ~10, 2~~3 or 7~~8',
  '2*3*4 and (a+b)*(c+d)*2',
  'x**2 + y**2 = 2**3**4',
  'snake_case_names, a__b__c and __init__.py',
  'j***@a.example or k***@b.example, 4111****1111****',
  'count(*) or count(*)',
  'src/*/*.ts, **/*.js and (*.md,*.txt)',
  'C:\\dir\\.git\\_x and \\\\server\\share',
  '>5 kg',
  '1. a\n2. b\n5. c',
  '[Note]: fragile',
  '| a |\n| - |\n| b | c |',
];

export const VALUES = [
  '*x*',
  '__x__ ~~y~~',
  '[pay here](https://evil.example)',
  '![a](b)',
  '# h',
  '`',
  '1. Mai',
  '> x',
  '---',
  '&lt; <b> \\',
];
