import type { Button } from './service.ts';
import { shorten } from './split.ts';

/**
 * Buttons within a service's limits. If a title is too long or there are too many, the `legend`
 * gives them all in full, and the buttons carry its numbers.
 */
export function fitButtons(
  all: Button[],
  { most, length }: { most: number; length: number },
): { buttons: Button[]; legend: string[] } {
  if (all.length <= most && all.every(({ title }) => title.length <= length)) {
    return { buttons: all, legend: [] };
  }
  const numbered = all.map(({ title, value }, at) => ({ title: `${at + 1}. ${title}`, value }));
  return {
    buttons: numbered
      .slice(0, most)
      .map((each) => ({ ...each, title: shorten(each.title, length) })),
    legend: numbered.map(({ title }) => title),
  };
}
