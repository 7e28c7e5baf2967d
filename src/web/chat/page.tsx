import { render } from 'preact';
import './chat.css';
import './page.css';
import { Chat } from './chat.tsx';
import { Client } from './client.ts';
import { followViewport } from './viewport.ts';

const root = document.getElementById('root');
const bot = root?.dataset.bot;
if (root && bot) {
  followViewport(root);
  render(
    <main>
      <Chat client={new Client({ bot })} title={bot} />
    </main>,
    root,
  );
}
