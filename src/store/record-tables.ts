/*
 * The migration that adds what lists and reports read. Of earlier conversations it fills in the
 * status and the words to search. Their events don't say how their tasks ended.
 */

/**
 * A JSON column's value at a path. SQLite refuses JSON that is over 1,000 deep, and PostgreSQL the
 * escapes of NUL and of half a surrogate pair. Neither may keep a store from opening.
 */
const FIELD = {
  sqlite: (column: string, ...path: (string | number)[]) =>
    `json_extract(iif(json_valid(${column}), ${column}, NULL), '$${path.map((key) => (key === -1 ? '[#-1]' : `.${key}`)).join('')}')`,
  postgres: (column: string, ...path: (string | number)[]) =>
    String.raw`(CAST(regexp_replace(${column}, '\\u(0000|d[0-9a-f]{3})', '\\u0020', 'g') AS json) #>> '{${path.join()}}')`,
};

export function recordTables(kind: keyof typeof FIELD): string {
  const name = kind === 'postgres' ? 'text COLLATE "C"' : 'text';
  const [field, newline] = [FIELD[kind], "'\n'"];
  const common = `state_id ${name} NOT NULL REFERENCES troupe_conversations ON DELETE CASCADE,
  bot ${name} NOT NULL,
  at bigint NOT NULL,
  version ${name} NOT NULL,
  agent ${name} NOT NULL`;
  return `
ALTER TABLE troupe_conversations ADD COLUMN status text NOT NULL DEFAULT 'waiting';
ALTER TABLE troupe_conversations ADD COLUMN last_version ${name};
ALTER TABLE troupe_conversations ADD COLUMN queue ${name};
ALTER TABLE troupe_conversations ADD COLUMN person ${name};
ALTER TABLE troupe_conversations ADD COLUMN last_said integer;
CREATE TABLE troupe_tasks (
  ${common},
  id ${name} NOT NULL,
  outcome ${name} NOT NULL,
  step ${name} NOT NULL,
  updated_at bigint NOT NULL,
  abandon_at bigint,
  PRIMARY KEY (state_id, id)
);
CREATE TABLE troupe_escalations (
  ${common},
  turn integer NOT NULL,
  queue ${name},
  outcome text NOT NULL,
  wait_ms bigint,
  PRIMARY KEY (state_id, turn)
);
CREATE TABLE troupe_tokens (
  ${common},
  turn integer NOT NULL,
  input bigint NOT NULL,
  output bigint NOT NULL,
  cached bigint NOT NULL,
  PRIMARY KEY (state_id, turn, agent)
);
CREATE TABLE troupe_words (
  ${common},
  turn integer NOT NULL,
  words text NOT NULL,
  misunderstood text,
  PRIMARY KEY (state_id, turn)
);
WITH last AS MATERIALIZED (
  SELECT state_id, (
    SELECT ${field('events', -1, 'status')} FROM troupe_turns t
    WHERE t.state_id = c.state_id AND events <> '[]' ORDER BY turn DESC LIMIT 1) AS status
  FROM troupe_conversations c)
UPDATE troupe_conversations SET status = last.status FROM last
  WHERE last.state_id = troupe_conversations.state_id AND last.status IN ('ended', 'failed');
INSERT INTO troupe_words (state_id, bot, at, version, agent, turn, words)
  SELECT state_id, min(bot), min(created_at), '', '', 0,
    string_agg(lower(replace(${field('entry', 'text')}, ${newline}, ' ')), ${newline})
  FROM troupe_entries JOIN troupe_conversations USING (state_id)
  WHERE ${field('entry', 'kind')} IN ('user', 'bot') GROUP BY state_id;
CREATE INDEX troupe_recent ON troupe_conversations (bot, updated_at, id, status, last_version);
CREATE INDEX troupe_escalated ON troupe_conversations (bot, queue, person) WHERE status = 'escalated';
CREATE INDEX troupe_tasks_in_time ON troupe_tasks (bot, at, agent, version, outcome, step, abandon_at);
CREATE INDEX troupe_silent ON troupe_tasks (abandon_at) WHERE outcome = 'open';
CREATE INDEX troupe_escalations_in_time ON troupe_escalations (bot, at);
CREATE INDEX troupe_tokens_in_time ON troupe_tokens (bot, at, agent, version, input, output, cached);
CREATE INDEX troupe_misunderstood ON troupe_words (bot, at, agent, version) WHERE misunderstood IS NOT NULL;
`;
}
