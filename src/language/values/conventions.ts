/** How a locale writes numbers and dates. A locale with no region may allow several ways. */
export interface Conventions {
  locale: string;
  language: string;
  /** How "03/04" may be read. */
  orders: ('day first' | 'month first')[];
  decimalMark: string;
  /** The mark that surely groups thousands in "1,200", if there is one. */
  groupMark: string | undefined;
  hasRegion: boolean;
  monthNames: string[];
}

const known = new Map<string, Conventions>();

export function conventionsOf(locale: string): Conventions {
  const conventions = known.get(locale) ?? lookUp(new Intl.Locale(locale));
  known.set(locale, conventions);
  return conventions;
}

function lookUp(locale: Intl.Locale): Conventions {
  const { language, baseName } = locale;
  const hasRegion = locale.region !== undefined;
  const marks = new Intl.NumberFormat(baseName, { numberingSystem: 'latn' }).formatToParts(12345.6);
  const mark = (type: string): string | undefined =>
    marks.find((part) => part.type === type)?.value;
  const fields = new Intl.DateTimeFormat(baseName).formatToParts(0).map(({ type }) => type);
  const order = fields.indexOf('day') < fields.indexOf('month') ? 'day first' : 'month first';
  // Only English is written both ways, and Canada's French.
  const isOrderOpen = hasRegion ? locale.region === 'CA' : language === 'en';

  return {
    locale: baseName,
    language,
    orders: isOrderOpen ? ['day first', 'month first'] : [order],
    decimalMark: mark('decimal') ?? '.',
    // Spain and Mexico write the two marks the other way round.
    groupMark: language === 'es' && !hasRegion ? undefined : mark('group'),
    hasRegion,
    monthNames: monthNamesIn(baseName),
  };
}

function monthNamesIn(locale: string): string[] {
  return (['long', 'short'] satisfies Intl.DateTimeFormatOptions['month'][])
    .map((month) => new Intl.DateTimeFormat(locale, { day: 'numeric', month, timeZone: 'UTC' }))
    .flatMap((format) =>
      Array.from({ length: 12 }, (_, month) => format.formatToParts(Date.UTC(2000, month))).flat(),
    )
    .filter(({ type, value }) => type === 'month' && !/\d/.test(value))
    .map(({ value }) => value.replace('.', ''));
}
