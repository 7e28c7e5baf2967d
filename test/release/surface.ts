// What a build offers, as lines of text. A later build may add lines, and must lose none.
import { once } from 'node:events';
import { readdirSync, symlinkSync, mkdirSync, copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import WebSocket from 'ws';
import type { Schema } from '../support/provider/dialect.ts';
import { BOTS, commandOf, readJson, ROOT, runNode, runTroupe } from './releases.ts';
import { CONVERSATIONS, startServer } from './server.ts';

export const SURFACES: Record<string, (build: string, scratch: string) => Promise<string[]>> = {
  exports: exportsOf,
  keys: yamlKeysOf,
  flags: (build) => flagsOf(build, []),
  routes: routesOf,
  mcp: mcpToolsOf,
};

async function exportsOf(build: string) {
  const { name, bin, exports } = readJson(build, 'package.json');
  const paths = Object.keys(exports).flatMap((path) =>
    path.endsWith('/*')
      ? readdirSync(join(build, path.slice(0, -1))).map((file) => path.replace('*', file))
      : path,
  );
  const script = `
    import { createRequire } from 'node:module';
    for (const path of process.argv.slice(1)) {
      if (path.endsWith('.json')) {
        createRequire(import.meta.url)(path);
        console.log(path);
      } else {
        for (const [key, value] of Object.entries(await import(path))) console.log(path, key, typeof value);
      }
    }`;
  const specifiers = paths.map((path) => name + path.slice(1));
  const printed = await runNode(['--input-type=module', '-e', script, ...specifiers], {
    cwd: build,
  });
  return [...Object.keys(bin).map((each) => `command ${each}`), ...printed.trim().split('\n')];
}

/** The keys and fixed values that each schema has, wherever in it they stand. */
async function yamlKeysOf(build: string) {
  const wordsIn = (node: unknown): unknown[] => {
    if (typeof node !== 'object' || node === null) return [];
    const { properties = {}, enum: values = [] }: Schema = node;
    return [
      ...Object.keys(properties),
      ...[values].flat(),
      ...Object.values(node).flatMap(wordsIn),
    ];
  };
  return readdirSync(join(build, 'schemas')).flatMap((file) =>
    wordsIn(readJson(build, 'schemas', file))
      .filter((word) => typeof word === 'string')
      .map((word) => `${file} ${word}`),
  );
}

async function flagsOf(build: string, command: string[]): Promise<string[]> {
  const help = await runTroupe(build, [...command, '--help']);
  const itemsOf = (heading: string) =>
    new RegExp(`^${heading}:\\n((?:.+\\n)+)`, 'm').exec(help)?.[1].split(/\n(?= {2}\S)/) ?? [];
  const lines = [];

  const parameters = help.split('\n')[0].match(/[<[](?!options|command)\S+/g) ?? [];
  const least = parameters.filter((each) => each.startsWith('<')).length;
  for (let count = least; count <= parameters.length; count++)
    lines.push(`with ${count} arguments`);
  if (parameters.at(-1)?.includes('...')) lines.push('with more arguments');

  for (const item of itemsOf('Options')) {
    const [usage, ...rest] = item.trim().split(/\s{2,}/);
    const description = rest.join(' ');
    const choices = /choices: ((?:"[^"]+"(?:, )?)+)/.exec(description)?.[1].match(/"[^"]+"/g) ?? [];
    const byDefault = /default: ("[^"]+"|\d\w*)\)/.exec(description)?.[1];
    for (const flag of usage.match(/(?<!\S)-[\w-]+/g) ?? []) {
      lines.push(/[<[]/.test(usage) ? `${flag} VALUE` : flag);
      lines.push(...choices.map((choice) => `${flag} ${choice}`));
      if (byDefault) lines.push(`${flag} is ${byDefault} by default`);
    }
  }

  const names = itemsOf('Commands').map((item) => item.trim().split(' ')[0]);
  const below = names
    .filter((name) => name !== 'help')
    .map((name) => flagsOf(build, [...command, name]));
  const own = lines.map((line) => ['troupe', ...command, line].join(' '));
  return [...own, ...(await Promise.all(below)).flat()];
}

/** The routes that /openapi.json leaves out. */
const PAGES = `/ /chat/clerk /widget.js /assets/chat.js /assets/chat.css /assets/workbench.js
  /assets/workbench.css /dev/clerk /dev/clerk/events /dev/clerk/graph /healthz /readyz /metrics
  ${CONVERSATIONS}/ann/events`.split(/\s+/);
const SOCKETS = [`${CONVERSATIONS}/ann/socket`, '/v1/ws/chat/clerk'];

type Content = { content?: Record<string, { schema: Schema }> };
interface Operation {
  parameters?: { in: string; name: string; required?: boolean }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

async function routesOf(build: string, scratch: string) {
  const { url, call, kill } = await startServer(build, ':memory:', scratch, '--dev');
  try {
    const lines = [];
    const { paths } = (await call({ path: '/openapi.json' })).body;
    for (const [path, operations] of Object.entries<Record<string, Operation>>(paths)) {
      for (const [method, operation] of Object.entries(operations)) {
        const route = `${method.toUpperCase()} ${path.replace(/\{\w+\}/g, '*')}`;
        lines.push(route, ...partsOf(operation).map((part) => `${route} ${part}`));
      }
    }

    await call({ path: CONVERSATIONS, body: { id: 'ann' } });
    for (const path of PAGES) {
      const { status, headers, body } = await fetch(url + path);
      await body?.cancel();
      lines.push(`GET ${path} ${status} ${headers.get('content-type')?.split(';')[0]}`);
    }
    for (const path of SOCKETS) {
      const socket = new WebSocket(url.replace('http', 'ws') + path);
      await once(socket, 'open');
      socket.terminate();
      lines.push(`WebSocket ${path}`);
    }
    return lines;
  } finally {
    await kill();
  }
}

function partsOf({ parameters = [], requestBody, responses }: Operation) {
  const schemasOf = (part?: Content) =>
    Object.values(part?.content ?? {}).map(({ schema }) => schema);
  return [
    ...parameters
      .filter((each) => each.in !== 'path')
      .flatMap((each) => inputLines(`${each.in} ${each.name}`, each.required)),
    ...schemasOf(requestBody).flatMap((schema) => inputsOf(schema, 'body ')),
    ...Object.entries(responses).flatMap(([status, response]) =>
      schemasOf(response).flatMap((schema) =>
        fieldsOf(schema, `gives ${status} `).map(({ name }) => name),
      ),
    ),
  ];
}

async function mcpToolsOf(build: string, scratch: string) {
  const client = new Client({ name: 'release', version: '1' });
  const args = [commandOf(build), 'mcp', join(BOTS, 'desk')];
  const server = { command: process.execPath, args, env: { TROUPE_HOME: scratch } };
  await client.connect(new StdioClientTransport({ ...server, stderr: 'ignore' }));
  try {
    const { tools } = await client.listTools();
    const reply = await client.callTool({ name: 'seats', arguments: { message: 'Hi', count: 2 } });
    return [
      ...tools.flatMap(({ name, inputSchema }) => inputsOf(inputSchema as Schema, `${name} `)),
      ...Object.keys(reply.structuredContent ?? {}).map((field) => `seats gives ${field}`),
    ];
  } finally {
    await client.close();
  }
}

function inputsOf(schema: Schema, prefix: string) {
  return fieldsOf(schema, prefix).flatMap(({ name, isRequired }) => inputLines(name, isRequired));
}

function inputLines(name: string, isRequired = false) {
  return isRequired ? [name] : [name, `${name} is optional`];
}

function fieldsOf(schema: Schema, prefix: string): { name: string; isRequired?: boolean }[] {
  const { properties = {}, required, items, anyOf = [] } = schema;
  return [
    ...Object.entries(properties).flatMap(([key, inner]) => [
      { name: prefix + key, isRequired: required?.includes(key) },
      ...fieldsOf(inner, `${prefix}${key}.`),
    ]),
    ...[items ?? [], anyOf].flat().flatMap((inner) => fieldsOf(inner, prefix)),
  ];
}

/** Type-checks a user's program against a build, as an installed package. Gives the errors. */
export async function typeErrorsOf(program: string, build: string, scratch: string) {
  mkdirSync(join(scratch, 'node_modules'));
  symlinkSync(build, join(scratch, 'node_modules/troupe'));
  copyFileSync(program, join(scratch, 'program.mts'));
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'NodeNext',
    target: 'ES2023',
    lib: ['ES2023'],
    skipDefaultLibCheck: true,
    types: ['node'],
    typeRoots: [join(ROOT, 'node_modules/@types')],
  };
  const config = { compilerOptions, files: ['program.mts'] };
  writeFileSync(join(scratch, 'tsconfig.json'), JSON.stringify(config));
  return runNode([join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd: scratch }).catch(String);
}
