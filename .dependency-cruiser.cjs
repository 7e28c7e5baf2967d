const adapters = ['models', 'tools', 'knowledge', 'store'];

/** Each folder of src/, and the folders that it may import. */
const layers = {
  system: [],
  spec: [],
  check: ['spec'],
  engine: ['spec'],
  ...Object.fromEntries(adapters.map((adapter) => [adapter, ['system', 'spec', 'engine']])),
  runtime: ['spec', 'check', 'engine', ...adapters],
  terminal: ['spec'],
  testing: ['spec', 'check', 'engine', ...adapters, 'runtime', 'terminal'],
  server: ['system', 'spec', 'check', 'engine', 'runtime', ...adapters],
  web: ['server', 'engine', 'spec'],
  tui: ['index.ts', 'system', 'terminal', 'spec', 'check', 'testing'],
  cli: [
    'index.ts',
    'system',
    'terminal',
    'spec',
    'check',
    'store',
    'runtime',
    'server',
    'testing',
    'tui',
  ],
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
      to: { path: '^src/', pathNot: `^src/(${[folder, ...allowed].join('|')})(/|$)` },
    })),
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
