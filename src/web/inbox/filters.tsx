import type { VNode } from 'preact';
import type { Desk } from './desk.ts';
import { Select } from './parts.tsx';
import { goTo, type Place } from './place.ts';
import { useLoaded } from './refresh.ts';
import { OUTCOMES, PERIODS, startOfPeriod, STATUSES } from './words.ts';

interface FiltersProps {
  desk: Desk;
  bot: string;
  place: Place;
  /** A report always has a period, and counts every outcome. */
  isReport?: boolean;
}

export function Filters({ desk, bot, place, isReport }: FiltersProps): VNode {
  // An unfiltered report knows which agents and versions have had tasks.
  const { value: known } = useLoaded(
    (signal) => desk.api.report(bot, { since: startOfPeriod('90') }, signal),
    { name: bot },
  );
  const agents = known?.agents.map(({ agent }) => agent).sort() ?? [];
  const versions = known?.versions.map(({ version }) => version) ?? [];
  const field = (name: keyof Place): Pick<Parameters<typeof Select>[0], 'value' | 'onPick'> => ({
    value: place[name],
    onPick: (value) => goTo({ ...place, [name]: value }, { replaces: true }),
  });
  return (
    <div class="filters" role="group" aria-label="Filters">
      {!isReport && (
        <>
          <Select label="Outcome" any="Outcome" options={OUTCOMES} {...field('outcome')} />
          <Select label="Status" any="Status" options={STATUSES} {...field('status')} />
        </>
      )}
      <Select label="Agent" any="All agents" options={agents} {...field('agent')} />
      <Select label="Version" any="All versions" options={versions} {...field('version')} />
      <Select
        label="Period"
        any={isReport ? undefined : 'Any time'}
        options={PERIODS}
        {...field('period')}
      />
    </div>
  );
}
