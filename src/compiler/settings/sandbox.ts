import type { CompiledBot } from '../../program/bot.ts';
import { DEFAULT_LIMITS } from '../../program/settings.ts';
import { absolutePath } from '../files/paths.ts';
import type { Project } from '../files/project.ts';
import { booleanOf, field, numberOf, stringsOf, type Node } from '../yaml/node.ts';

/** What a bot's top level says that its tools may do. */
export function sandboxOf(
  settings: Node,
  project: Project,
): Pick<CompiledBot, 'allow' | 'limits' | 'trustedCommands'> {
  const allowed = (key: string): Node | undefined => field(field(settings, 'allow'), key);
  const limit = (key: string): number | undefined =>
    numberOf(field(field(settings, 'limits'), key));
  const absolute = (path: string): string => absolutePath(project, path);
  return {
    allow: {
      net: booleanOf(allowed('net')) ?? false,
      read: stringsOf(allowed('read')).map(absolute),
      write: stringsOf(allowed('write')).map(absolute),
      env: stringsOf(allowed('env')),
      run: stringsOf(allowed('run')).map((program) =>
        /[/\\]/.test(program) ? absolute(program) : program,
      ),
    },
    limits: {
      seconds: limit('seconds') ?? DEFAULT_LIMITS.seconds,
      memoryMb: limit('memory_mb') ?? DEFAULT_LIMITS.memoryMb,
      outputKb: limit('output_kb') ?? DEFAULT_LIMITS.outputKb,
    },
    trustedCommands: stringsOf(field(settings, 'trusted_commands')),
  };
}
