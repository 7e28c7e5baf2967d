// Draws docs/images/chat.svg: the README's own bot in `troupe chat`, as tmux shows it.
// After a build, run `node scripts/picture.js`.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const COLUMNS = 52;

/** What the user types, and the words that show that the bot has answered. */
const CHAT = [
  ['Book a table for two', 'On which day?'],
  ['Do you allow dogs?', 'terrace'],
  ['Friday. Actually, make it five guests', 'Book for 5'],
  ['yes', 'is yours'],
];

const CELL = { width: 8.4, height: 17 };
const MARGIN = 14;
const PAPER = '#1b1e24';
const INK = '#e3e6eb';
/** The terminal's eight colours, from black to white. */
const COLORS = ['#7d8590', '#f47c7c', '#7fd18b', '#e6c36a', '#79b0f5', '#cf9bf0', '#62cdd6', INK];

async function capture(folder) {
  const readme = readFileSync('README.md', 'utf8');
  const block = (language) => readme.split(`\`\`\`${language}\n`)[1].split('```')[0];
  mkdirSync(join(folder, 'bistro'));
  writeFileSync(join(folder, 'bistro/agents.yml'), block('yaml'));
  writeFileSync(join(folder, 'bistro/tools.ts'), block('ts'));

  // A tmux of its own, with none of the caller's keys or settings.
  const env = { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8' };
  const tmux = (...args) =>
    execFileSync('tmux', ['-S', 'tmux.sock', ...args], { cwd: folder, env, encoding: 'utf8' });
  async function waitFor(words) {
    for (let tries = 0; tries < 60; tries++) {
      const isShown = tmux('capture-pane', '-p').includes(words);
      await sleep(1000);
      if (isShown) return;
    }
    throw new Error(`The chat never showed "${words}":\n${tmux('capture-pane', '-p')}`);
  }

  const chat = [process.execPath, resolve('dist/cli/main.js'), 'chat', 'bistro'];
  tmux('new-session', '-d', '-x', String(COLUMNS), '-y', '80', ...chat);
  try {
    await waitFor('/help');
    for (const [message, answer] of CHAT) {
      tmux('send-keys', '-l', message);
      await waitFor(message);
      tmux('send-keys', 'Enter');
      await waitFor(answer);
    }
    const lines = tmux('capture-pane', '-p', '-e').trimEnd().split('\n');
    // The picture starts at the first message, below the notice that there is no model.
    return lines.slice(lines.findIndex((line) => line.includes(CHAT[0][0])));
  } finally {
    tmux('kill-server');
  }
}

function restyled(style, code) {
  if (code === 0) return {};
  if (code === 1) return { ...style, isBold: true };
  if (code === 2) return { ...style, isDim: true };
  if (code === 22) return { ...style, isBold: false, isDim: false };
  if (code === 39) return { ...style, color: undefined };
  if ([3, 9].includes(Math.floor(code / 10))) return { ...style, color: COLORS[code % 10] };
  return style;
}

/** Each run is stretched over its own cells, so the columns line up in any font. */
function textAt(row, column, run, { color = INK, isBold, isDim }) {
  const x = (MARGIN + column * CELL.width).toFixed(1);
  const y = MARGIN + (row + 0.75) * CELL.height;
  const length = (run.length * CELL.width).toFixed(1);
  const look = `${isBold ? ' font-weight="bold"' : ''}${isDim ? ' opacity=".6"' : ''}`;
  const text = run.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<text x="${x}" y="${y}" textLength="${length}" fill="${color}"${look}>${text}</text>`;
}

function draw(lines) {
  const texts = [];
  let style = {};
  for (const [row, line] of lines.entries()) {
    let column = 0;
    for (const piece of `m${line}`.split('\x1b[')) {
      const [, codes, text] = /^([\d;]*)m(.*)$/.exec(piece);
      if (codes) style = codes.split(';').map(Number).reduce(restyled, style);
      for (const { 0: run, index } of text.matchAll(/\S+( \S+)*/g))
        texts.push(textAt(row, column + index, run, style));
      column += text.length;
    }
  }
  const width = Math.ceil(COLUMNS * CELL.width + 2 * MARGIN);
  const height = lines.length * CELL.height + 2 * MARGIN;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">
<rect width="100%" height="100%" rx="8" fill="${PAPER}"/>
${texts.join('\n')}
</svg>
`;
}

const folder = mkdtempSync(join(tmpdir(), 'troupe-picture-'));
try {
  writeFileSync('docs/images/chat.svg', draw(await capture(folder)));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
