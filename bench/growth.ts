// What grows with a conversation's length, a bot's size, idle conversations and time.
// Usage: npm run bench:growth -- [turns] [agents] [idle] [soak] [postgres] [--soak-turns N]
//        npm run bench:growth -- shortlist --data FOLDER, which holds banking77/ and clinc150/
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { manyAgents } from './growth/agents.ts';
import { idleConversations, soak } from './growth/footprint.ts';
import { shortlistRecall } from './growth/shortlist.ts';
import { longConversations, longConversationsOnPostgres } from './growth/turns.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'soak-turns': { type: 'string', default: '10000' },
    data: { type: 'string', default: '.' },
  },
});
const folder = mkdtempSync(join(tmpdir(), 'troupe-growth-'));
const parts = new Map([
  ['turns', () => longConversations(folder)],
  ['agents', manyAgents],
  ['soak', () => soak(folder, Number(values['soak-turns']))],
  ['idle', () => idleConversations(folder)],
  ['shortlist', () => shortlistRecall(values.data)],
  ['postgres', longConversationsOnPostgres],
]);

try {
  for (const name of positionals.length > 0 ? positionals : ['turns', 'agents', 'soak', 'idle']) {
    const part = parts.get(name);
    if (!part) throw new Error(`"${name}" is not one of ${[...parts.keys()].join(', ')}.`);
    await part();
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
