import { placeFrom, quote, type Report } from '../../diagnostics/report.ts';
import type { Part } from '../files/includes.ts';
import { field, type Mapping, type Node } from '../yaml/node.ts';
import { declare } from './declare.ts';
import type { Declaration } from './kind.ts';

const ALLOWED_IN_PARTS = ['tools', 'include'];

/** The agents of all of a bot's files, the entry's settings, and the other files' `tools`. */
export function gather(
  entry: Mapping,
  parts: Part[],
  report: Report,
): { agents: Map<string, Declaration>; settings: Mapping; moreTools: Node[] } {
  const { agents, settings } = declare(entry, report);
  const moreTools: Node[] = [];
  for (const { root } of parts) {
    const part = declare(root, report);
    for (const [name, agent] of part.agents) {
      const first = agents.get(name);
      if (!first) {
        agents.set(name, agent);
        continue;
      }
      report.error({
        code: 'duplicate-agent',
        message: `there is already an agent ${quote(name)}, at ${placeFrom(agent.span, first.span)}`,
        span: agent.span,
        remedy: 'rename one of the two',
      });
    }
    for (const { key } of part.settings.entries.values()) {
      if (ALLOWED_IN_PARTS.includes(key.text)) continue;
      report.error({
        code: 'misplaced-key',
        message: `${quote(key.text)} is a setting of the whole bot, and this file is included`,
        span: key.span,
        remedy: `move it to ${entry.span.file}`,
      });
    }
    const tools = field(part.settings, 'tools');
    if (tools) moreTools.push(tools);
  }
  return { agents, settings, moreTools };
}
