import type { Json } from '../../json/json.ts';
import type { OperatorEvent, WireEvent } from '../../server/wire.ts';

export type EventOf<Type> = Extract<OperatorEvent, { type: Type }>;

export interface TracedTurn {
  number: number;
  events: OperatorEvent[];
}

export function withEvent(turns: TracedTurn[], event: WireEvent<OperatorEvent>): TracedTurn[] {
  if (!('cursor' in event)) return turns;
  const last = turns.at(-1);
  if (last?.number !== event.turn) return [...turns, { number: event.turn, events: [event] }];
  return [...turns.slice(0, -1), { ...last, events: [...last.events, event] }];
}

export function eventsOf<Type extends OperatorEvent['type']>(
  turn: TracedTurn | undefined,
  type: Type,
): EventOf<Type>[] {
  return (turn?.events ?? []).filter((event): event is EventOf<Type> => event.type === type);
}

export function titleOf(turn: TracedTurn): string {
  const [event] = eventsOf(turn, 'event');
  const other = turn.number === 1 ? '(start)' : '(no message)';
  return eventsOf(turn, 'user')[0]?.text ?? (event ? `(event ${event.name})` : other);
}

/** The agents that were at work, in order. */
export function routeOf(turn: TracedTurn): string[] {
  const agents = turn.events.flatMap((event) => {
    if (event.type === 'route') return [event.from, event.to];
    return event.type === 'step' ? [event.agent] : [];
  });
  return agents.filter((agent, index) => agent !== agents[index - 1]);
}

/** Where the conversation stood after these turns. */
export function lastStepOf(turns: TracedTurn[]): EventOf<'step'> | undefined {
  const turn = turns.findLast((each) => eventsOf(each, 'step').length > 0);
  return eventsOf(turn, 'step').at(-1);
}

/** What the last of these turns wrote, by `AGENT.ARG` or `session.NAME`. */
export function changesOf(turns: TracedTurn[]): Map<string, { from?: Json; to: Json }> {
  const writesOf = (turn?: TracedTurn): [string, Json][] => [
    ...eventsOf(turn, 'session')
      .flatMap(({ values }) => Object.entries(values))
      .map(([name, value]): [string, Json] => [`session.${name}`, value]),
    ...eventsOf(turn, 'arg').map(({ agent, arg, value }): [string, Json] => [
      `${agent}.${arg}`,
      value,
    ]),
  ];
  const before = new Map(turns.slice(0, -1).flatMap(writesOf));
  return new Map(writesOf(turns.at(-1)).map(([key, to]) => [key, { from: before.get(key), to }]));
}
