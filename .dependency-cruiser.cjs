const adapters = ['models', 'tools', 'knowledge', 'store'];

const basics = ['collections.ts', 'diagnostics', 'json', 'system', 'language', 'program'];
const core = [...basics, 'signatures', 'compiler', 'check', 'engine'];

/** Each folder of src/, and the folders that it may import. */
const layers = {
  diagnostics: [],
  json: ['diagnostics'],
  system: ['diagnostics'],
  language: ['collections.ts', 'json'],
  program: basics,
  signatures: basics,
  compiler: [...basics, 'signatures'],
  check: [...basics, 'compiler', 'testing'],
  engine: basics,
  ...Object.fromEntries(adapters.map((adapter) => [adapter, core])),
  runtime: [...core, ...adapters],
  terminal: basics,
  testing: [...core, ...adapters, 'runtime', 'terminal'],
  server: [...core, ...adapters, 'runtime'],
  web: [...basics, 'server', 'engine'],
  tui: [...core, 'index.ts', 'terminal', 'testing'],
  cli: [...core, 'index.ts', 'terminal', 'store', 'runtime', 'server', 'testing', 'tui'],
};

module.exports = {
  forbidden: [
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'engine-does-no-io',
      severity: 'error',
      from: { path: '^src/engine/' },
      to: { dependencyTypes: ['core'] },
    },
    ...Object.entries(layers).map(([folder, allowed]) => ({
      name: `imports-of-${folder}`,
      severity: 'error',
      from: { path: `^src/${folder}/` },
      to: {
        path: '^src/',
        pathNot: `^src/(${[folder, 'lazy.cjs', 'lazy.d.cts', ...allowed].join('|')})(/|$)`,
      },
    })),
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
