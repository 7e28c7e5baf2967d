import type { JSX } from 'preact';
import type { Json, JsonObject } from '../../json/json.ts';
import { changesOf, type TracedTurn } from './turns.ts';

interface ArgsProps {
  /** As they are now, by agent. */
  args: Record<string, JsonObject>;
  /** Up to the chosen one. */
  turns: TracedTurn[];
}

/** What the chosen turn changed, and below that every arg as it is now. */
export function Args({ args, turns }: ArgsProps): JSX.Element {
  const changes = [...changesOf(turns)];
  const all = Object.entries(args).flatMap(([agent, values]) =>
    Object.entries(values).map(([name, value]) => ({ name: `${agent}.${name}`, value })),
  );
  all.sort((one, other) => Number(one.value === null) - Number(other.value === null));
  return (
    <section class="pane args" aria-labelledby="args">
      <header>
        <h2 id="args">Args</h2>
      </header>
      <div class="scroll" role="group" aria-label="Values" tabIndex={0}>
        {changes.length > 0 && (
          <table class="changed">
            <caption>Changed in turn {turns.at(-1)?.number}</caption>
            <tbody>
              {changes.map(([name, { from, to }]) => (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  <td>
                    {from !== undefined && <span class="dim">{formatValue(from)} → </span>}
                    {formatValue(to)}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
        {all.length === 0 ? (
          <p class="empty">No args.</p>
        ) : (
          <table>
            <caption>Now</caption>
            <tbody>
              {all.map(({ name, value }) => (
                <tr key={name} class={value === null ? 'dim' : undefined}>
                  <th scope="row">{name}</th>
                  <td>{formatValue(value)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </div>
    </section>
  );
}

function formatValue(value: Json): string {
  return value === null ? 'None' : JSON.stringify(value);
}
