import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { BotView, FileLine, YamlToken } from '../../server/workbench/view.ts';
import { reveal } from './pane.tsx';

interface SourceProps {
  view: BotView;
  /** The current step's line. */
  current: FileLine | undefined;
}

/** The bot's files. It scrolls to the current step, to a new error, or to what the user picks. */
export function Source({
  view: { files, diagnostics, revision },
  current,
}: SourceProps): JSX.Element {
  const [shown, show] = useState<Partial<FileLine>>({});
  const pane = useRef<HTMLDivElement>(null);
  const error = diagnostics.find(({ severity }) => severity === 'error');
  useLayoutEffect(() => current && show({ ...current }), [current?.file, current?.line]);
  useLayoutEffect(() => error && show({ ...error.span }), [revision]);
  useLayoutEffect(() => {
    const line = pane.current?.children[(shown.line ?? 1) - 1];
    if (pane.current && line) reveal(pane.current, line);
  }, [shown]);

  const file = files.find(({ name }) => name === shown.file) ?? files[0];
  const problemsIn = (name?: string): Diagnostic[] =>
    diagnostics.filter(({ span }) => span.file === name);
  const problems = problemsIn(file?.name);
  const currentLine =
    file && !file.isNewerThanBot && file.name === current?.file ? current.line : undefined;
  return (
    <section class="pane source" aria-labelledby="source">
      <header>
        <h2 id="source">Files</h2>
        {files.map(({ name }) => (
          <button
            key={name}
            class="tab"
            aria-pressed={name === file?.name}
            onClick={() => show(name === current?.file ? { ...current } : { file: name })}
          >
            {name} <Count problems={problemsIn(name)} />
          </button>
        ))}
      </header>
      <div ref={pane} class="scroll code" role="group" aria-label={file?.name} tabIndex={0}>
        {file?.lines.map((tokens, index) => (
          <SourceLine
            key={index}
            number={index + 1}
            tokens={tokens}
            isCurrent={index + 1 === currentLine}
            problems={problems.filter(
              ({ span }) => Math.min(span.line, file.lines.length) === index + 1,
            )}
          />
        ))}
      </div>
      {diagnostics.length > 0 && (
        <ul class="problems" aria-label="Problems">
          {diagnostics.map(({ severity, message, remedy, span }, index) => (
            <li key={index}>
              <button onClick={() => show({ ...span })}>
                <b class={severity}>{severity}</b>{' '}
                <span class="dim">{`${span.file}:${span.line}`}</span> {message}
                {!files.some(({ name }) => name === span.file) && (
                  <span class="remedy">{remedy}</span>
                )}
              </button>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

function Count({ problems }: { problems: Diagnostic[] }): JSX.Element | null {
  if (problems.length === 0) return null;
  const severity = problems.some((fault) => fault.severity === 'error') ? 'error' : 'warning';
  return <b class={`count ${severity}`}>{problems.length}</b>;
}

interface LineProps {
  number: number;
  tokens: YamlToken[];
  isCurrent: boolean;
  problems: Diagnostic[];
}

function SourceLine({ number, tokens, isCurrent, problems }: LineProps): JSX.Element {
  let column = 1;
  const pieces = tokens.map(({ kind, text }, index) => {
    const [from, to] = [column, (column += text.length)];
    const fault = problems.find(
      ({ span }) => to > span.column && (span.endLine > number || from < span.endColumn),
    );
    return (
      <span key={index} class={fault ? `${kind} under-${fault.severity}` : kind}>
        {text}
      </span>
    );
  });
  return (
    <div class="line" data-line={number} aria-current={isCurrent ? 'step' : undefined}>
      <code>{pieces}</code>
      {problems.map(({ severity, code, message, remedy }, index) => (
        <p key={index} class={`fault is-${severity}`}>
          <b class={severity}>{`${severity}[${code}]`}</b> {message}
          <span class="remedy">{remedy}</span>
        </p>
      ))}
    </div>
  );
}
