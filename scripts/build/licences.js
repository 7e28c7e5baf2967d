import { readdirSync, readFileSync } from 'node:fs';

/** The licence notices of the libraries that went into bundles, from esbuild's records of them. */
export function licencesOf(metafiles) {
  const folders = metafiles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)]
    .sort()
    .map((folder) => `# ${folder.replace(/^.*node_modules\//, '')}\n\n${noticeIn(folder)}`)
    .join('\n');
}

function noticeIn(folder) {
  const read = (name) => readFileSync(`${folder}/${name}`, 'utf8');
  const files = readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name));
  if (files.length > 0) return files.map(read).join('\n');
  const { license, author } = JSON.parse(read('package.json'));
  return `${license} licence. Copyright (c) ${author?.name ?? author}\n`;
}
