// For the Dockerfile: makes the optional peers plain dependencies, so that `npm prune` keeps them.
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

const { values } = parseArgs({ options: { without: { type: 'string', multiple: true } } });
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
for (const [name, range] of Object.entries(manifest.peerDependencies)) {
  manifest.peerDependencies[name] = undefined;
  if (values.without?.includes(name)) continue;
  manifest.dependencies[name] = range;
  manifest.devDependencies[name] = undefined;
}
writeFileSync('package.json', JSON.stringify(manifest, null, 2));
