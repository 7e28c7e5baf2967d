import type { CompiledBot } from '../../program/bot.ts';
import type { Environment } from '../../program/settings.ts';
import type { Interpreter } from '../interpreters/interpreter.ts';
import type { ToolKind } from './kind.ts';

export interface SandboxOptions {
  toolProcesses?: number;
  env: Environment;
  sandbox: 'auto' | 'required';
  dataFolder?: string | undefined;
  /** It adds the files that the data folder lacks, and replaces none. */
  keepsCopies?: boolean;
  workingFolder: string;
}

/** What all the processes for one kind of tool have in common. */
export interface SandboxContext {
  /** For a web tool, its `allow` is that tool's own. */
  bot: CompiledBot;
  kind: ToolKind;
  /** The variables outside the sandbox. */
  env: Environment;
  backend: SandboxBackend;
  interpreter: Interpreter;
  /** The files that define these tools. */
  files: string[];
  /** The data folder, a web tool's part of it, or for commands the user's working folder. */
  cwd: string;
  /** The user chose `cwd`, so it may hold their secrets. */
  isCwdGiven: boolean;
  /** The programs of `allow.run`, found. */
  programs: string[];
  /** A temporary folder to remove at the end, where the sandbox gives none of its own. */
  scratch: string | undefined;
}

export type SandboxBackend =
  | { kind: 'bubblewrap'; program: string; /** It has `--size`. */ takesSize: boolean }
  | { kind: 'seatbelt' }
  | { kind: 'none'; reason: string };
