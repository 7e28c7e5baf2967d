// Checks the imports of src/ against .dependency-cruiser.cjs, and for cycles between folders.
// dependency-cruiser's own rule for folders misses a cycle that runs through their subfolders.
import { cruise, format } from 'dependency-cruiser';
import config from '../.dependency-cruiser.cjs';

const { forbidden, options } = config;
const { output: result } = await cruise(['src'], {
  ...options,
  validate: true,
  ruleSet: { forbidden },
});
const { output, exitCode } = await format(result, { outputType: 'err' });
const cycles = importsInCycles(result.modules);

console.log(output.trim());
for (const { from, to, file, target } of cycles) {
  console.log(`error no-folder-cycles: ${from} → ${to} (${file} imports ${target})`);
}
process.exitCode = exitCode > 0 || cycles.length > 0 ? 1 : 0;

/** Every import from one folder to another that leads, directly or not, back to the first. */
function importsInCycles(modules) {
  const edges = modules.flatMap(({ source, dependencies }) =>
    dependencies.flatMap(({ resolved }) => edgeOf(source, resolved) ?? []),
  );
  return edges.filter(({ from, to }) => {
    const reached = new Set([to]);
    for (const folder of reached) {
      for (const edge of edges) if (edge.from === folder) reached.add(edge.to);
    }
    return reached.has(from);
  });
}

/**
 * The two folders that an import joins, just below the deepest folder that holds both files.
 * Files that lie in that folder itself count only in the engine.
 */
function edgeOf(file, target) {
  if (!file.startsWith('src/') || !target.startsWith('src/')) return undefined;
  const [a, b] = [file, target].map((path) => path.split('/').slice(0, -1));
  let depth = 0;
  while (depth < a.length && a[depth] === b[depth]) depth += 1;
  const [from, to] = [a, b].map((folders) => folders.slice(0, depth + 1).join('/'));
  const areSiblings = depth < a.length && depth < b.length;
  const isInEngine = depth >= 2 && a[1] === 'engine';
  return from !== to && (areSiblings || isInEngine) ? { from, to, file, target } : undefined;
}
