import { Chalk } from 'chalk';
import { NODE_STYLES, type Graph, type OutlineItem } from './graph.ts';

export function toTree({ outline }: Graph, { color }: { color: boolean }): string {
  const chalk = new Chalk({ level: color ? 1 : 0 });
  const lines: string[] = [];

  function draw(
    { lead, node, isRepeat, children }: OutlineItem,
    stem: string,
    indent: string,
  ): void {
    const words = [
      lead && chalk.italic(lead),
      node && chalk[NODE_STYLES[node.kind].terminal](node.caption),
      node?.text,
      isRepeat && chalk.dim('(shown elsewhere)'),
    ];
    lines.push(chalk.dim(stem) + words.filter(Boolean).join(' '));
    for (const [index, child] of children.entries()) {
      if (index === children.length - 1) draw(child, `${indent}└─ `, `${indent}   `);
      else draw(child, `${indent}├─ `, `${indent}│  `);
    }
  }

  for (const root of outline) {
    draw(root, '', '');
    lines.push('');
  }
  return lines.join('\n');
}
