import { quote, type Report } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { nameOf, type Scalar } from '../yaml/node.ts';

/** A BCP 47 tag in its usual spelling, so `en_gb` is `en-GB`. */
export function localeOf({ text, span }: Scalar, report: Report): string | undefined {
  const [locale] =
    unlessRefused(() => Intl.DateTimeFormat.supportedLocalesOf(text.replaceAll('_', '-'))) ?? [];
  if (locale === undefined) {
    report.error({
      code: 'wrong-value',
      message: `${quote(text)} is not a known locale`,
      span,
      remedy: 'write a language, with a region if you like: "de", "en-GB" or "pt-BR"',
    });
  }
  return locale;
}

export function timeZoneOf(written: Scalar, report: Report): string | undefined {
  const { text: timeZone, span } = written;
  const format = unlessRefused(() => new Intl.DateTimeFormat('en', { timeZone }));
  if (format) return format.resolvedOptions().timeZone;
  const otherwise = 'write its IANA name, such as "Europe/London" or "UTC"';
  report.error({
    code: 'wrong-value',
    message: `${quote(timeZone)} is not a time zone`,
    span,
    ...didYouMean(nameOf(written), Intl.supportedValuesOf('timeZone'), otherwise),
  });
  return undefined;
}

function unlessRefused<T>(make: () => T): T | undefined {
  try {
    return make();
  } catch {
    return undefined;
  }
}
