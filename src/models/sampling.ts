import type { ModelChoice } from '../program/settings.ts';

type Name = 'temperature' | 'top_p' | 'presence_penalty' | 'frequency_penalty';

/** The settings that not every model takes, under the names that YAML and the API share. */
export const SAMPLING: [Name, (choice: ModelChoice) => number | undefined][] = [
  ['temperature', (choice) => choice.temperature],
  ['top_p', (choice) => choice.topP],
  ['presence_penalty', (choice) => choice.presencePenalty],
  ['frequency_penalty', (choice) => choice.frequencyPenalty],
];

/** Those that the author gave. */
export function samplingOf(choice: ModelChoice): [Name, number][] {
  return SAMPLING.flatMap(([name, read]): [Name, number][] => {
    const value = read(choice);
    return value === undefined ? [] : [[name, value]];
  });
}
