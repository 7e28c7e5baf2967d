import type { ChangeNotifier } from './change-notifier.ts';
import type { Driver } from './driver.ts';
import { isLive, parseMessage } from './rows.ts';
import { escaped, sql, type Sql } from './sql.ts';
import type { JournalEntry, WaitingStore } from './store.ts';

interface WaitingRow {
  turn: number;
  message: string;
  input: string | null;
  stop: string | null;
}

const parseInput: (text: string) => Extract<JournalEntry, { kind: 'input' }> = JSON.parse;

export function waitingIn(driver: Driver, notifier: ChangeNotifier): WaitingStore {
  const { dialect } = driver;

  const noteNamed = (name: string): Sql => sql`(SELECT note FROM troupe_notes n
    WHERE n.state_id = t.state_id AND n.turn = t.turn AND n.name = ${name})`;

  /** Adds the entry to the journals of the unanswered turns up to `last`, under its kind as its name. */
  const addNotes = (entry: JournalEntry, last: number): Sql =>
    sql`INSERT INTO troupe_notes (state_id, turn, name, note)
      SELECT t.state_id, turn, ${entry.kind}, ${JSON.stringify(entry)} FROM head, troupe_turns t
      WHERE t.state_id = head.state_id AND turn > head.answered AND turn <= ${last}
      ON CONFLICT (state_id, turn, name) DO NOTHING`;

  const lockedIf = (condition: Sql): Sql =>
    sql`SELECT state_id, answered FROM troupe_conversations WHERE ${condition} ${dialect.forUpdate}`;

  return {
    async waiting(key) {
      const rows = await driver.read<WaitingRow>(sql`
        SELECT turn, message, ${noteNamed('input')} AS input, ${noteNamed('stop')} AS stop
        FROM troupe_conversations c JOIN troupe_turns t ON t.state_id = c.state_id AND turn > answered
        WHERE ${isLive(dialect, key)} ORDER BY turn`);
      return rows.map(({ turn, message, input, stop }) => ({
        turn,
        message: parseMessage(message),
        ...(input !== null && { text: parseInput(input).text }),
        isStopped: stop !== null,
      }));
    },

    async stop(key, last) {
      await driver.write(
        lockedIf(sql`${isLive(dialect, key)} AND answered < ${last}`),
        addNotes({ kind: 'stop' }, last),
        notifier.notify({ kind: 'stopped', key: { bot: key.bot, id: key.id } }),
      );
    },

    async announce({ conversation: { bot, id, state }, turn }, text) {
      await driver.write(
        lockedIf(sql`state_id = ${escaped(state.id)} AND answered = ${turn - 1}`),
        ...(text === undefined ? [] : [addNotes({ kind: 'input', text }, turn)]),
        notifier.notify({ kind: 'announced', key: { bot, id } }),
      );
    },
  };
}
