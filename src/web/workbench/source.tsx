import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { BotView, FileLine, YamlToken } from '../../server/workbench/view.ts';
import { reveal } from './reveal.ts';

interface Props {
  view: BotView;
  /** The current step's line. */
  lit: FileLine | undefined;
}

/** The bot's files. It turns to the current step, to a new error, or to what the user picks. */
export function Source({ view: { files, diagnostics, revision }, lit }: Props): JSX.Element {
  const [shown, show] = useState<Partial<FileLine>>({});
  const pane = useRef<HTMLDivElement>(null);
  const error = diagnostics.find(({ severity }) => severity === 'error');
  useLayoutEffect(() => lit && show({ ...lit }), [lit?.file, lit?.line]);
  useLayoutEffect(() => error && show({ ...error.span }), [revision]);
  useLayoutEffect(() => {
    const line = pane.current?.children[(shown.line ?? 1) - 1];
    if (pane.current && line) reveal(pane.current, line);
  }, [shown]);

  const file = files.find(({ name }) => name === shown.file) ?? files[0];
  const faultsIn = (name?: string): Diagnostic[] =>
    diagnostics.filter(({ span }) => span.file === name);
  const faults = faultsIn(file?.name);
  const litLine = file && !file.isNewerThanBot && file.name === lit?.file ? lit.line : undefined;
  return (
    <section class="pane source" aria-labelledby="source">
      <header>
        <h2 id="source">Files</h2>
        {files.map(({ name }) => (
          <button
            key={name}
            class="tab"
            aria-pressed={name === file?.name}
            onClick={() => show(name === lit?.file ? { ...lit } : { file: name })}
          >
            {name} <Count faults={faultsIn(name)} />
          </button>
        ))}
      </header>
      <div ref={pane} class="scroll code" role="group" aria-label={file?.name} tabIndex={0}>
        {file?.lines.map((tokens, index) => (
          <SourceLine
            key={index}
            number={index + 1}
            tokens={tokens}
            isLit={index + 1 === litLine}
            faults={faults.filter(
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

function Count({ faults }: { faults: Diagnostic[] }): JSX.Element | null {
  if (faults.length === 0) return null;
  const severity = faults.some((fault) => fault.severity === 'error') ? 'error' : 'warning';
  return <b class={`count ${severity}`}>{faults.length}</b>;
}

interface LineProps {
  number: number;
  tokens: YamlToken[];
  isLit: boolean;
  faults: Diagnostic[];
}

function SourceLine({ number, tokens, isLit, faults }: LineProps): JSX.Element {
  let column = 1;
  const pieces = tokens.map(({ kind, text }, index) => {
    const [from, to] = [column, (column += text.length)];
    const fault = faults.find(
      ({ span }) => to > span.column && (span.endLine > number || from < span.endColumn),
    );
    return (
      <span key={index} class={fault ? `${kind} under-${fault.severity}` : kind}>
        {text}
      </span>
    );
  });
  return (
    <div class="line" data-line={number} aria-current={isLit ? 'step' : undefined}>
      <code>{pieces}</code>
      {faults.map(({ severity, code, message, remedy }, index) => (
        <p key={index} class={`fault is-${severity}`}>
          <b class={severity}>{`${severity}[${code}]`}</b> {message}
          <span class="remedy">{remedy}</span>
        </p>
      ))}
    </div>
  );
}
