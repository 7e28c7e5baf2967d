import { basename, resolve } from 'node:path';
import { quote, type Problem } from '../report.ts';
import { BUILT_IN_NAMES, builtInTool } from '../signatures/built-in.ts';
import { readTools } from '../signatures/read.ts';
import { didYouMean } from '../suggest.ts';
import type { Tool } from '../tool.ts';
import { nameOf, textsOf, type Node, type Scalar } from '../yaml/node.ts';
import { findPath, missingPath } from './paths.ts';
import { neighbour, readText, shownPath, type Project } from './project.ts';

/** The tools that a bot can name. */
export interface Toolbox {
  /** What the bot ends up with: its own, the host's, and the built-in ones that it has named. */
  tools: Map<string, Tool>;
  builtIn: Map<string, Tool>;
  /** The files that were read, as shown. */
  files: string[];
  /** False if a file could not be read whole, so that a name that is missing here may be right. */
  isComplete: boolean;
}

const USUAL_FILES = ['tools.ts', 'tools.js', 'tools.py', 'tool.py'];

export async function openToolbox(
  project: Project,
  listed: Node | undefined,
  entryText: string,
  hostTools: Tool[],
): Promise<Toolbox> {
  const toolbox: Toolbox = { tools: new Map(), builtIn: new Map(), files: [], isComplete: true };
  const paths = listed
    ? textsOf(listed).map((written) => listedFile(project, written))
    : [neighbour(project, USUAL_FILES)].filter((path) => path !== undefined);
  for (const shown of new Set(paths)) {
    if (shown === undefined || !(await addFile(toolbox, project, shown)))
      toolbox.isComplete = false;
  }
  for (const tool of hostTools) toolbox.tools.set(tool.name, tool);

  // Reading a signature loads a parser, which a bot that never mentions the tool can do without.
  for (const name of BUILT_IN_NAMES) {
    const isWanted = !toolbox.tools.has(name) && entryText.includes(name);
    const tool = isWanted ? await builtInTool(name) : undefined;
    if (tool) toolbox.builtIn.set(name, tool);
  }
  return toolbox;
}

export function hasTool({ tools, builtIn }: Toolbox, name: string): boolean {
  return tools.has(name) || builtIn.has(name);
}

/** Makes a built-in tool one of the bot's. */
export function useTool({ tools, builtIn }: Toolbox, name: string): void {
  const tool = builtIn.get(name);
  if (tool) tools.set(name, tool);
}

/** The remedy for a name that should be a tool's, or one of `others`. */
export function remedyForTool(
  toolbox: Toolbox,
  written: Scalar,
  others: Iterable<string> = [],
): Pick<Problem, 'remedy' | 'fix'> {
  const [file] = toolbox.files;
  return didYouMean(
    nameOf(written),
    [...toolbox.tools.keys(), ...BUILT_IN_NAMES, ...others],
    file === undefined
      ? 'write the function in tools.ts or tools.py beside this file, or list its file under "tools"'
      : `write the function in ${basename(file)}, or list its file under "tools"`,
    (name) => placeOf(toolbox.tools.get(name)),
  );
}

function listedFile(project: Project, written: Scalar): string | undefined {
  const path = findPath(project, written);
  if (path !== undefined) return shownPath(project, path);
  project.report.error({ code: 'missing-file', ...missingPath(project, written) });
  return undefined;
}

/** Says whether the file could be read whole. */
async function addFile(toolbox: Toolbox, project: Project, shown: string): Promise<boolean> {
  const file = readText(project, shown);
  if (!file) return false;
  toolbox.files.push(shown);
  const { tools, diagnostics } = await readTools({ ...file, path: resolve(shown) });
  for (const diagnostic of diagnostics) project.report[diagnostic.severity](diagnostic);
  for (const tool of tools) {
    const first = placeOf(toolbox.tools.get(tool.name));
    if (first === undefined) {
      toolbox.tools.set(tool.name, tool);
    } else if (tool.origin.kind !== 'host') {
      project.report.error({
        code: 'duplicate-tool',
        message: `there is already a tool ${quote(tool.name)}, at ${first}`,
        span: tool.origin.span,
        remedy: 'rename one of the two',
      });
    }
  }
  return diagnostics.every(({ severity }) => severity !== 'error');
}

function placeOf(tool: Tool | undefined): string | undefined {
  if (tool?.origin.kind !== 'file') return undefined;
  return `${basename(tool.origin.span.file)}:${tool.origin.span.line}`;
}
