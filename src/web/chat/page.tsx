import { render } from 'preact';
import './chat.css';
import './page.css';
import { Chat } from './chat.tsx';
import { ChatClient } from './client.ts';
import { followViewport } from './viewport.ts';

const root = document.getElementById('root');
const bot = root?.dataset.bot;
if (root && bot) {
  followViewport(root);
  const language = new URLSearchParams(location.search).get('language') ?? undefined;
  render(
    <main>
      <Chat client={new ChatClient({ bot, language })} title={bot} />
    </main>,
    root,
  );
}
