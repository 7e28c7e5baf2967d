import type { TurnEvent } from '../../engine/events.ts';
import type { ModelReply, ModelRequest, Ports, ToolOutcome } from '../../engine/ports.ts';
import type { JsonObject } from '../../json/json.ts';

/** A call that left the engine. `at` is how many events of its turn came before it. */
export type PortUse =
  ToolUse | { kind: 'model'; at: number; request: ModelRequest; reply?: ModelReply };

export interface ToolUse {
  kind: 'tool';
  at: number;
  tool: string;
  /** As the tool got them. */
  args: JsonObject;
  /** With placeholders. */
  shownArgs: JsonObject;
  outcome?: ToolOutcome;
}

/** The ports, with each call noted in the current turn's `traffic`. */
export function watched(
  ports: Ports,
  current: () => { events: TurnEvent[]; traffic: PortUse[] } | undefined,
): Ports {
  const at = (): number => current()?.events.length ?? 0;
  return {
    ...ports,
    model(choice) {
      const model = ports.model(choice);
      return (
        model && {
          ...model,
          async complete(request, call) {
            const use: PortUse = { kind: 'model', at: at(), request };
            current()?.traffic.push(use);
            return (use.reply = await model.complete(request, call));
          },
        }
      );
    },
    tools: {
      isTrusted: (tool, args) => ports.tools.isTrusted(tool, args),
      async call(tool, shownArgs, call) {
        const args = call.revealed?.args ?? shownArgs;
        const use: ToolUse = { kind: 'tool', at: at(), tool, args, shownArgs };
        current()?.traffic.push(use);
        return (use.outcome = await ports.tools.call(tool, shownArgs, call));
      },
    },
  };
}
