import type { VNode } from 'preact';

const MAX_LABELS = 8;
/** The height of the plot, in pixels. Widths are percentages, so text keeps its size at any width. */
const HEIGHT = 168;
const TOP = 8;

/** `name` picks its colour. */
export interface Series {
  name: string;
  title: string;
}

interface ColumnsProps {
  title: string;
  series: Series[];
  /** Each has a value for each series. */
  columns: { label: string; values: number[] }[];
}

/** Stacked columns, and the same numbers as a table. */
export function Columns({ title, series, columns }: ColumnsProps): VNode {
  const top = roundUp(Math.max(...columns.map(({ values }) => sum(values))));
  const y = (value: number): number => TOP + HEIGHT * (1 - value / top);
  const slot = 100 / columns.length;
  const width = Math.min(slot * 0.66, 6);
  const every = Math.ceil(columns.length / MAX_LABELS);
  return (
    <>
      <div class="plot">
        <svg
          height={TOP + HEIGHT + 24}
          role="img"
          aria-label={`${title}. The table below has the numbers.`}
        >
          {[0, top / 2, top].map((value) => (
            <g key={value}>
              <line x1="0" x2="100%" y1={y(value)} y2={y(value)} />
              <text x="-8" y={y(value) + 4} text-anchor="end">
                {value.toLocaleString(undefined, { notation: 'compact' })}
              </text>
            </g>
          ))}
          {columns.map(({ label, values }, at) => (
            <g key={at} class="column">
              <title>
                {[label, ...series.map(({ title }, of) => `${title}: ${values[of] ?? 0}`)].join(
                  '\n',
                )}
              </title>
              <rect class="slot" x={`${at * slot}%`} width={`${slot}%`} y={TOP} height={HEIGHT} />
              {series.map(({ name }, of) => (
                <rect
                  key={name}
                  class={`part of-${name}`}
                  x={`${(at + 0.5) * slot - width / 2}%`}
                  width={`${width}%`}
                  y={y(sum(values.slice(0, of + 1)))}
                  height={(HEIGHT * (values[of] ?? 0)) / top}
                  rx="2"
                />
              ))}
              {(columns.length - 1 - at) % every === 0 && (
                <text x={`${(at + 0.5) * slot}%`} y={TOP + HEIGHT + 18} text-anchor="middle">
                  {label}
                </text>
              )}
            </g>
          ))}
        </svg>
      </div>
      <details class="numbers">
        <summary>Show as a table</summary>
        <div class="scrolls" tabIndex={0}>
          <table aria-label={title}>
            <Head titles={['Period', ...series.map(({ title }) => title)]} />
            <tbody>
              {columns.map(({ label, values }) => (
                <tr>
                  <th scope="row">{label}</th>
                  {values.map((value) => (
                    <td>{value.toLocaleString()}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </details>
    </>
  );
}

interface BarProps {
  parts: (Series & { value: number })[];
  /** The value that fills the width. */
  full: number;
}

export function Bar({ parts, full }: BarProps): VNode {
  const values = parts.map(({ value }) => (100 * value) / (full || 1));
  const label = parts
    .flatMap(({ title, value }) => (value > 0 ? `${title}: ${value}` : []))
    .join(', ');
  return (
    <svg class="meter" height="10" role="img" aria-label={label || 'None'}>
      <title>{label}</title>
      {parts.map(({ name }, at) => (
        <rect
          key={name}
          class={`part of-${name}`}
          x={`${sum(values.slice(0, at))}%`}
          width={`${values[at] ?? 0}%`}
          height="10"
          rx="2"
        />
      ))}
    </svg>
  );
}

export function Head({ titles }: { titles: string[] }): VNode {
  return (
    <thead>
      <tr>
        {titles.map((title) => (
          <th key={title} scope="col">
            {title}
          </th>
        ))}
      </tr>
    </thead>
  );
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The top of an axis, whose half is a round number too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const steps = unit === 1 ? [2, 4, 6, 8, 10] : [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10];
  return unit * (steps.find((step) => step * unit >= value) ?? 10);
}
