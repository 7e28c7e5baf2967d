// V8's code cache takes a plain script, and that has neither `import` nor `import.meta`. So modules
// reach outside the bundle through `require`, `importModule` and `bundleUrl`: see src/cli/launch.ts.
import { readFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { relative, sep } from 'node:path';
import { transform } from 'esbuild';

const STATIC_IMPORT = /^import ([\w$\s,*{}]+) from ['"]([^.'"][^'"]*)['"]/gm;
const DYNAMIC_IMPORT = /\bimport\(['"]([^.'"][^'"]*)['"]\)/g;
/** How our own code calls the function that `createRequire` gave it. */
const LAZY_REQUIRE = /\bload\("([^"]+)"\)/g;

/** An esbuild plugin. It takes in these `libraries`, with theirs, and leaves all others outside. */
export function plainScript(libraries) {
  const isListed = (name) => libraries.some((library) => `${name}/`.startsWith(`${library}/`));

  async function rewrite({ path }) {
    const text = await readFile(path, 'utf8');
    if (path.endsWith('.js')) return { contents: withoutImports(text, isBuiltin) };

    const { code } = await transform(text, { loader: path.split('.').pop(), jsx: 'automatic' });
    // A module's own address stays what it would be without the bundle.
    const address = `../${relative('src', path).replaceAll(sep, '/')}`;
    const contents = withoutImports(code, (name) => !isListed(name))
      .replace(LAZY_REQUIRE, (call, name) => (isListed(name) ? `require("${name}")` : call))
      .replaceAll('import.meta.url', `new URL("${address}", bundleUrl).href`);
    return { contents };
  }

  return {
    name: 'plain-script',
    setup: ({ onLoad }) => onLoad({ filter: /\.(js|tsx?)$/, namespace: 'file' }, rewrite),
  };
}

/** An outside module is loaded when the one that needs it first runs, as it would be unbundled. */
function withoutImports(code, isOutside) {
  return code
    .replace(STATIC_IMPORT, (line, names, name) => (isOutside(name) ? bind(names, name) : line))
    .replace(DYNAMIC_IMPORT, (call, name) => (isOutside(name) ? `importModule("${name}")` : call));
}

/** `import whole, { a as b } from name` as declarations. */
function bind(names, name) {
  const [, main, namespace, members] = /^([\w$]+)?,? ?(?:\* as ([\w$]+))?(\{[^]*\})?$/.exec(names);
  const module = isBuiltin(name) ? `require("${name}")` : `(await importModule("${name}"))`;
  return [
    main && `const ${main} = ${module}${isBuiltin(name) ? '' : '.default'}`,
    namespace && `const ${namespace} = ${module}`,
    members && `const ${members.replaceAll(' as ', ': ')} = ${module}`,
  ]
    .filter(Boolean)
    .join(';');
}
