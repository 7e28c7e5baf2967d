import { h, type JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOfError } from '../../diagnostics/thrown.ts';
import type { BotView, StepRef, SvgNode } from '../../server/workbench/view.ts';
import type { WorkbenchClient } from './client.ts';
import { Enlarge, reveal } from './pane.tsx';

interface GraphProps {
  client: WorkbenchClient;
  view: BotView;
  stepRef: StepRef | undefined;
  /** The steps of the chosen turn. */
  passed: StepRef[];
  onPick: (stepRef: StepRef) => void;
}

/** The whole bot or the agent at work, with the current step highlighted. */
export function Graph({ client, view, stepRef, passed, onPick }: GraphProps): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const [isFitted, setFitted] = useState(false);
  const [drawn, setDrawn] = useState<SvgNode | string>();
  const agent = isWhole ? undefined : view.agents.find(({ name }) => name === stepRef?.agent)?.name;
  useEffect(() => {
    let isWanted = true;
    void client
      .drawing(agent)
      .catch((error: unknown) => messageOfError(error))
      .then((drawing) => isWanted && setDrawn(drawing));
    return () => void (isWanted = false);
  }, [client, agent, view]);
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const current = pane.current?.querySelector('[aria-current]');
    if (pane.current && current) reveal(pane.current, current);
  }, [drawn, isFitted, stepRef?.agent, stepRef?.id]);

  function pick(picked: StepRef): void {
    // Picking an agent replaces the drawing, so the focus moves to the pane first.
    if (picked.id === undefined) pane.current?.focus();
    setWhole(false);
    onPick(picked);
  }
  return (
    <section class="pane graph" aria-labelledby="graph">
      <header>
        <h2 id="graph">Graph</h2>
        <button class="tab" aria-pressed={agent === undefined} onClick={() => setWhole(true)}>
          Whole bot
        </button>
        {stepRef && (
          <button class="tab" aria-pressed={agent !== undefined} onClick={() => setWhole(false)}>
            {stepRef.agent}
          </button>
        )}
        <label class="aside">
          <input type="checkbox" checked={isFitted} onChange={() => setFitted(!isFitted)} /> Fit
        </label>
        <Enlarge />
      </header>
      <div
        ref={pane}
        class={`scroll picture ${isFitted ? 'fitted' : ''}`}
        role="group"
        aria-label="Drawing"
        tabIndex={0}
      >
        {typeof drawn === 'string' ? (
          <p class="empty">{drawn}</p>
        ) : (
          drawn && <SvgPart key={agent} shape={drawn} {...{ stepRef, passed }} onPick={pick} />
        )}
      </div>
    </section>
  );
}

type SvgPartProps = Pick<GraphProps, 'stepRef' | 'passed' | 'onPick'> & { shape: SvgNode };

function SvgPart({ shape, ...rest }: SvgPartProps): JSX.Element {
  const { tag, attributes, children, stepRef: own } = shape;
  return h(
    tag,
    { ...attributes, ...(tag === 'svg' && { role: 'group' }), ...(own && asButton(own, rest)) },
    children.map((child) =>
      typeof child === 'string' ? child : <SvgPart shape={child} {...rest} />,
    ),
  );
}

function asButton(own: StepRef, { stepRef, passed, onPick }: Omit<SvgPartProps, 'shape'>): object {
  const holds = (other?: StepRef): boolean =>
    own.agent === other?.agent && (own.id === undefined || own.id === other.id);
  return {
    role: 'button',
    tabindex: 0,
    'aria-current': holds(stepRef) ? 'step' : undefined,
    'data-passed': passed.some(holds) || undefined,
    onClick: () => onPick(own),
    onKeyDown(event: KeyboardEvent) {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      onPick(own);
    },
  };
}
