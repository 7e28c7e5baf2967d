import { render } from 'preact';
import './chat.css';
import './page.css';
import { Chat } from './chat.tsx';
import { ChatClient } from './client.ts';
import { exposeSignIn, type Customer } from './customer.ts';
import { followViewport } from './viewport.ts';

/** The page's `frame-ancestors` has already made sure that its parent is an allowed site. */
function followParent(customer: Customer): void {
  customer.status = 'awaited';
  addEventListener('message', ({ source, data }: MessageEvent<unknown>) => {
    if (source !== parent || !(data instanceof Object && 'troupe' in data)) return;
    const jwt = 'jwt' in data && typeof data.jwt === 'string' ? data.jwt : undefined;
    if (data.troupe === 'signIn') customer.signIn(jwt);
    else if (data.troupe === 'signOut') customer.signOut();
  });
}

const root = document.getElementById('root');
const bot = root?.dataset.bot;
if (root && bot) {
  followViewport(root);
  const query = new URLSearchParams(location.search);
  const client = new ChatClient({ bot, language: query.get('language') ?? undefined });
  const isEmbedded = query.has('embed');
  if (isEmbedded) {
    followParent(client.customer);
    exposeSignIn(bot, client.customer);
  }
  render(
    <main>
      <Chat client={client} title={bot} embedded={isEmbedded} />
    </main>,
    root,
  );
}
