import { render } from 'preact';
import './theme.css';
import './parts.css';
import './layout.css';
import './dialog.css';
import './list.css';
import './conversation.css';
import './transcript.css';
import './reports.css';
import { Desk } from './desk.ts';
import { Inbox } from './inbox.tsx';
import { saved, type Operator } from './saved.ts';
import { SignIn } from './sign-in.tsx';

function showSignIn(root: HTMLElement, reason?: string): void {
  saved.operator.write(undefined);
  document.title = 'Inbox';
  const onSignIn = (operator: Operator): void => {
    saved.operator.write(operator);
    saved.name.write(operator.name);
    showInbox(root, operator);
  };
  const needsToken = root.dataset.token === 'needed' || reason !== undefined;
  render(<SignIn needsToken={needsToken} reason={reason} onSignIn={onSignIn} />, root);
}

function showInbox(root: HTMLElement, operator: Operator): void {
  // Drafts and unsent replies outlast a token that has changed, but not a sign-out.
  const desk = new Desk(operator, () => showSignIn(root, 'The token is no longer valid.'));
  const onSignOut = (): void => {
    desk.api.close();
    saved.drafts.write(undefined);
    saved.outbox.write(undefined);
    showSignIn(root);
  };
  addEventListener(
    'beforeunload',
    (event) => desk.outbox.unsent.some(({ isRetried }) => isRetried) && event.preventDefault(),
    { signal: desk.api.signal },
  );
  render(<Inbox desk={desk} onSignOut={onSignOut} />, root);
}

const root = document.getElementById('root');
const operator = saved.operator.read();
if (root && operator) showInbox(root, operator);
else if (root) showSignIn(root);
