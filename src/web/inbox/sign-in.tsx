import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { RequestRefused } from '../chat/http.ts';
import { Api } from './api.ts';
import { Icon } from './icon.tsx';
import { saved, type Operator } from './saved.ts';

interface SignInProps {
  needsToken: boolean;
  /** Why the operator was signed out, if not by choice. */
  reason: string | undefined;
  onSignIn: (operator: Operator) => void;
}

export function SignIn({ needsToken, reason, onSignIn }: SignInProps): VNode {
  const [name, setName] = useState(saved.name.read() ?? '');
  const [token, setToken] = useState('');
  const [problem, setProblem] = useState(reason);
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const fields = [...(form.current?.querySelectorAll('input') ?? [])];
    (fields.find(({ value }) => !value) ?? fields[0])?.focus();
  }, []);

  async function submit(): Promise<void> {
    // A character that no header takes would look like a server that is down.
    const operator = { name: name.trim(), token: token.trim().replace(/[^ -~]/g, '?') };
    if (!operator.name) {
      setProblem('Enter your name.');
      return;
    }
    setProblem(undefined);
    try {
      await new Api(operator.token).bots();
      onSignIn(operator);
    } catch (error) {
      if (!(error instanceof RequestRefused)) setProblem('The server can’t be reached. Try again.');
      else setProblem(error.status === 401 ? 'That is not the operator’s token.' : error.message);
    }
  }

  return (
    <main class="gate">
      <form
        ref={form}
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        <span class="logo">
          <Icon name="waiting" />
        </span>
        <h1>Sign in to the inbox</h1>
        <p class="faint">Answer the customers who need a person.</p>
        <label for="name">Your name</label>
        <input
          id="name"
          autocomplete="name"
          maxLength={60}
          required
          aria-describedby="name-hint"
          value={name}
          onInput={({ currentTarget }) => setName(currentTarget.value)}
        />
        <small id="name-hint">Customers see it above your replies.</small>
        {needsToken && (
          <>
            <label for="token">Operator’s token</label>
            <input
              id="token"
              type="password"
              autocomplete="off"
              required
              aria-describedby="token-hint"
              value={token}
              onInput={({ currentTarget }) => setToken(currentTarget.value)}
            />
            <small id="token-hint">
              The server’s <code>TROUPE_TOKEN</code>. Only this tab keeps it.
            </small>
          </>
        )}
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
        <button class="button primary">Sign in</button>
      </form>
    </main>
  );
}
