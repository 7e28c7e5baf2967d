import { type AndOr, parse, type PipelineNode, type Word, type WordPart } from 'unbash';

const MAX_COMMAND_LENGTH = 4096;

/** Whether every command in the text begins with the words of one of the trusted entries. */
export function isTrustedCommand(text: string, trusted: readonly string[]): boolean {
  const entries = trusted.flatMap((entry) => {
    const [only, ...more] = plainCommands(entry) ?? [];
    return only && more.length === 0 ? [only] : [];
  });
  const commands = plainCommands(text) ?? [];
  return (
    commands.length > 0 &&
    commands.every((words) => entries.some((entry) => entry.every((word, i) => word === words[i])))
  );
}

/** The words of each command. Undefined when the text does anything more than run them. */
function plainCommands(text: string): string[][] | undefined {
  // Shells and parsers disagree on what control characters and odd spaces mean.
  if (text.length > MAX_COMMAND_LENGTH || /[^\P{C}\t\n]|[^\S \t\n]|\\\n/u.test(text))
    return undefined;
  const { commands, errors = [] } = parse(text);
  if (errors.length > 0 || commands.some(({ background }) => background)) return undefined;
  return commandsOfAll(commands.map(({ command }) => command));
}

function commandsOfAll(nodes: readonly (PipelineNode | AndOr)[]): string[][] | undefined {
  const parts = nodes.map(commandsOf);
  return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}

function commandsOf(node: PipelineNode | AndOr): string[][] | undefined {
  switch (node.type) {
    case 'AndOr':
      return commandsOfAll(node.commands);
    case 'Pipeline':
      if (node.prefixes.length > 0 || node.operators.includes('|&')) return undefined;
      return commandsOfAll(node.commands);
    case 'Command': {
      if (!node.name || node.prefix.length > 0) return undefined;
      const words = [node.name, ...node.suffix];
      if (!words.every((word): word is Word => word.type === 'Word' && isPlain(word))) {
        return undefined;
      }
      return [words.map(({ value }) => value)];
    }
    default:
      return undefined;
  }
}

function isPlain({ value, parts = [] }: Word): boolean {
  // Quotes are not enough: `test -v` and `printf -v` run a substitution that they are handed.
  return !/\$[({[]|`/.test(value) && parts.every(isPlainPart);
}

function isPlainPart(part: WordPart): boolean {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return true;
    case 'DoubleQuoted':
    case 'Glob':
      return (part.parts ?? []).every(isPlainPart);
    default:
      return false;
  }
}
