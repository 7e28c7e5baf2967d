// Writes docs/reference.md from the schemas. Run it with `npm run docs`.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';

const INTRODUCTION = `# Reference

<!-- Made from schemas/ by \`npm run docs\`. Edit the schemas, not this page. -->

Every key of a bot's file, of its \`config.yml\` and of its [test files](#test-file). [Language](language.md) explains how they work together.

An editor with the YAML language server completes and explains these keys when a file's first line names its schema:

\`\`\`text
# yaml-language-server: $schema=./node_modules/troupe/schemas/bot.schema.json
\`\`\`

For \`config.yml\`, name \`config.schema.json\`, and for a test file \`test.schema.json\`.
`;

const TYPES = { string: 'text', array: 'list', object: 'mapping', integer: 'whole number' };

export function reference() {
  const [bot, config, test] = ['bot', 'config', 'test'].map((name) =>
    JSON.parse(readFileSync(new URL(`../schemas/${name}.schema.json`, import.meta.url), 'utf8')),
  );
  const { settings } = bot.definitions;
  const topLevel = { ...bot, properties: { ...bot.properties, ...settings.properties } };
  const sections = [bot, config, test].flatMap((root) => [
    section(root === bot ? topLevel : root, root),
    ...Object.values(root.definitions)
      .filter(({ title }) => title)
      .map((definition) => section(definition, root)),
  ]);
  return [INTRODUCTION, ...sections].join('\n');
}

function section(schema, root) {
  const rows = rowsOf(schema, root, '').map(
    (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`,
  );
  const head = '| key | value | meaning | example |\n| --- | --- | --- | --- |\n';
  return `## ${schema.title}\n\n${schema.description}\n\n${head}${rows.join('')}`;
}

/** A row for each key, and for the keys under it unless they have a section of their own. */
function rowsOf(schema, root, prefix) {
  const { properties = {}, additionalProperties: named, required = [] } = schema;
  const keys = [...Object.entries(properties), ...(named?.description ? [['NAME', named]] : [])];
  return keys.flatMap(([name, written]) => {
    // A test and a turn borrow keys that have their rows in another section.
    if (/^#(\/definitions\/expectations)?\/properties\//.test(written.$ref)) return [];
    const key = resolved(written, root);
    const meaning = [
      required.includes(name) && 'Required.',
      key.description,
      key.default !== undefined && `Default: \`${key.default}\`.`,
    ];
    const path = prefix + name;
    const row = [`\`${path}\``, valueOf(key), meaning.filter(Boolean).join(' '), exampleOf(key)];
    if (key.title) return [row];
    const items = key.items && !key.items.$ref ? rowsOf(key.items, root, `${path}[].`) : [];
    return [row, ...rowsOf(key, root, `${path}.`), ...items];
  });
}

/** A schema with what it refers to filled in. Its own words come first. */
function resolved(schema, root) {
  const base = schema.$ref
    ? schema.$ref
        .split('/')
        .slice(1)
        .reduce((at, key) => at[key], root)
    : schema.else;
  return base ? { ...resolved(base, root), ...schema } : schema;
}

function valueOf({ title, enum: choices, type = [], items }) {
  if (choices) return choices.map((choice) => `\`${choice}\``).join(', ');
  if (title) return `[${title}](#${title.toLowerCase().replaceAll(' ', '-')})`;
  if (items?.$ref?.endsWith('/step')) return 'list of [steps](#step)';
  const types = [type].flat().filter((each) => each !== 'null');
  return types.map((each) => TYPES[each] ?? each).join(' or ') || 'none';
}

function exampleOf({ examples: [example] }) {
  if (example === null) return '';
  const options = { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 };
  return `\`${stringify(example, options).trim()}\``;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(new URL('../docs/reference.md', import.meta.url), reference());
}
