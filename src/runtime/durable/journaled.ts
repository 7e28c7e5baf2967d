import type { Knowledge, Model, Ports, ToolOutcome, Tools } from '../../engine/ports.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { LoadedBot } from '../ports.ts';
import type { Journal } from './journal.ts';

interface Setting {
  journal: Journal;
  /** When the message came, which is what "tomorrow" counts from in every attempt. */
  acceptedAt: number;
  /** The process is giving the turn up, for another to finish. */
  stopping: AbortSignal;
}

/** Ports that note each effect, and answer from the notes where an earlier attempt has had it. */
export function journaled({ bot, ports }: LoadedBot, setting: Setting): Ports {
  const { journal, acceptedAt } = setting;
  const noted = modelsOver(journal);
  let hasBegun = false;
  return {
    ...ports,
    model(choice) {
      const model = ports.model(choice);
      return model && noted(model);
    },
    tools: toolsOver(ports.tools, bot, setting),
    knowledge: knowledgeOver(ports.knowledge, journal),
    now() {
      const time = hasBegun ? ports.now() : acceptedAt;
      hasBegun = true;
      return time;
    },
  };
}

function modelsOver(journal: Journal): (model: Model) => Model {
  let hasAnswered = false;
  return (model) => ({
    understands: model.understands,
    asSent: model.asSent?.bind(model),
    async complete(request, call) {
      const name = journal.nameOf('model', request);
      const note = journal.take(name);
      if (note?.kind === 'model') {
        if (note.reply.text !== '') call.onText?.(note.reply.text);
        return note.reply;
      }
      // No one waits for this write. Losing it costs a model call, and a failure shows at the next.
      if (hasAnswered) journal.flush().catch(() => undefined);
      const reply = await model.complete(request, call);
      journal.add(name, { kind: 'model', reply });
      hasAnswered = true;
      return reply;
    },
  });
}

function knowledgeOver(knowledge: Knowledge, journal: Journal): Knowledge {
  return {
    async search(agent, query, work) {
      const name = journal.nameOf('search', agent.name, query);
      const note = journal.take(name);
      if (note?.kind === 'search') return note.passages;
      const passages = await knowledge.search(agent, query, work);
      journal.add(name, { kind: 'search', passages });
      return passages;
    },
  };
}

function toolsOver(tools: Tools, bot: CompiledBot, { journal, stopping }: Setting): Tools {
  /** No retry loop or eager model may make these calls again before the user has had a say. */
  const inDoubt = new Set<string>();
  return {
    isTrusted: (tool, args) => tools.isTrusted(tool, args),
    async call(tool, args, call) {
      const name = journal.nameOf('tool', tool, args);
      const taken = journal.take(name);
      const earlier = taken?.kind === 'tool' ? taken : undefined;
      if (earlier?.outcome) return earlier.outcome;
      // If the bot has changed since the crash, this may be an earlier call in other words.
      const mayHaveRun = earlier !== undefined || journal.toolsAhead().includes(tool);
      const doubtful = JSON.stringify([tool, args]);
      if (mayHaveRun && !bot.tools.get(tool)?.idempotent) inDoubt.add(doubtful);
      if (inDoubt.has(doubtful)) return unknownOutcome(tool);

      const idempotencyKey = earlier?.idempotencyKey ?? call.idempotencyKey;
      // A call that still waits for a process at a crash has not started, and is in no doubt.
      const beforeEffect = async (): Promise<void> => {
        journal.add(name, { kind: 'tool', tool, idempotencyKey });
        await journal.flush();
        stopping.throwIfAborted();
      };
      const outcome = await tools.call(tool, args, { ...call, idempotencyKey, beforeEffect });
      // A call that we cut short ourselves has not failed: its outcome is unknown.
      if (!outcome.ok) stopping.throwIfAborted();
      journal.add(name, { kind: 'tool', tool, idempotencyKey, outcome });
      await journal.flush();
      return outcome;
    },
  };
}

function unknownOutcome(tool: string): ToolOutcome {
  const error = `The outcome of ${tool} is unknown: the server stopped while it ran, and it was not run again. Check whether it took effect before anyone repeats it.`;
  return { ok: false, isUnknown: true, error, printed: '' };
}
