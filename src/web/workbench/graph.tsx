import { h, type JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOfError } from '../../diagnostics/thrown.ts';
import type { BotView, StepRef, SvgNode } from '../../server/workbench/view.ts';
import type { Bench } from './bench.ts';
import { Enlarge } from './enlarge.tsx';
import { reveal } from './reveal.ts';

interface Props {
  bench: Bench;
  view: BotView;
  stepRef: StepRef | undefined;
  /** The steps of the chosen turn. */
  passed: StepRef[];
  onPick: (stepRef: StepRef) => void;
}

/** The whole bot or the agent at work, with the current step lit. */
export function Graph({ bench, view, stepRef, passed, onPick }: Props): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const [isFitted, setFitted] = useState(false);
  const [drawn, setDrawn] = useState<SvgNode | string>();
  const agent = isWhole ? undefined : view.agents.find(({ name }) => name === stepRef?.agent)?.name;
  useEffect(() => {
    let isWanted = true;
    void bench
      .drawing(agent)
      .catch((error: unknown) => messageOfError(error))
      .then((drawing) => isWanted && setDrawn(drawing));
    return () => void (isWanted = false);
  }, [bench, agent, view]);
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const lit = pane.current?.querySelector('[aria-current]');
    if (pane.current && lit) reveal(pane.current, lit);
  }, [drawn, isFitted, stepRef?.agent, stepRef?.id]);

  function pick(picked: StepRef): void {
    // An agent's box goes with its picture, and must not take the focus with it.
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
          drawn && <Part key={agent} shape={drawn} {...{ stepRef, passed }} onPick={pick} />
        )}
      </div>
    </section>
  );
}

type PartProps = Pick<Props, 'stepRef' | 'passed' | 'onPick'> & { shape: SvgNode };

function Part({ shape, ...rest }: PartProps): JSX.Element {
  const { tag, attributes, children, stepRef: own } = shape;
  return h(
    tag,
    { ...attributes, ...(tag === 'svg' && { role: 'group' }), ...(own && asButton(own, rest)) },
    children.map((child) => (typeof child === 'string' ? child : <Part shape={child} {...rest} />)),
  );
}

function asButton(own: StepRef, { stepRef, passed, onPick }: Omit<PartProps, 'shape'>): object {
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
