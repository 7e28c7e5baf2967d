import XmlBuilder from 'fast-xml-builder';
import { failedRunOf, timeOf, type TestReport, type TestVerdict } from './report.ts';
import { formatResult } from './text.ts';

/** XML has no way to write these, not even as references. */
const NOT_XML = /(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

/** A suite for each test file, and one for each bot that has errors. */
export function formatJunit({ verdicts, broken, texts, ms }: TestReport): string {
  const files = [...new Set(verdicts.map(({ file }) => file))];
  const suites = files.map((file) => {
    const own = verdicts.filter((verdict) => verdict.file === file);
    return {
      $name: file,
      $tests: own.length,
      $failures: failuresIn(own),
      $errors: 0,
      $time: seconds(timeOf(own.flatMap(({ results }) => results))),
      testcase: own.map((verdict) => caseOf(verdict, texts)),
    };
  });
  const errors = broken.map(({ bot, error }) => ({
    $name: bot,
    $tests: 1,
    $failures: 0,
    $errors: 1,
    testcase: {
      $name: 'loads',
      $classname: bot,
      error: { $message: 'The bot or its tests have errors.', '#text': error.message },
    },
  }));
  const clean = (_name: string, value: unknown): string => String(value).replace(NOT_XML, '\ufffd');
  return new XmlBuilder({
    format: true,
    ignoreAttributes: false,
    attributeNamePrefix: '$',
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
    tagValueProcessor: clean,
    attributeValueProcessor: clean,
  }).build({
    '?xml': { $version: '1.0', $encoding: 'UTF-8' },
    testsuites: {
      $name: 'troupe',
      $tests: verdicts.length + broken.length,
      $failures: failuresIn(verdicts),
      $errors: broken.length,
      $time: seconds(ms),
      testsuite: [...suites, ...errors],
    },
  });
}

function caseOf(verdict: TestVerdict, texts: TestReport['texts']): object {
  const { file, test, results } = verdict;
  const failed = failedRunOf(verdict);
  return {
    $name: test.name,
    $classname: file,
    $file: file,
    $line: test.span?.line,
    $time: seconds(timeOf(results)),
    failure: failed && {
      $message: failed.failures[0]?.message,
      '#text': formatResult(failed, texts, { color: false }),
    },
  };
}

function failuresIn(verdicts: TestVerdict[]): number {
  return verdicts.filter(({ hasPassed }) => !hasPassed).length;
}

function seconds(ms: number): string {
  return (ms / 1000).toFixed(3);
}
