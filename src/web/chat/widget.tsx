import { render, type VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Chat } from './chat.tsx';
import { ChatClient } from './client.ts';
import { isComposing } from './composer.tsx';
import { exposeSignIn } from './customer.ts';
import { Icon } from './icon.tsx';
import { followViewport } from './viewport.ts';
import styles from './widget.css';

function Widget({ client, title }: { client: ChatClient; title: string }): VNode {
  const [isOpen, setOpen] = useState(false);
  const frame = useRef<HTMLDivElement>(null);
  const panel = useRef<HTMLDialogElement>(null);
  const launcher = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (!frame.current) return;
    followViewport(frame.current);
    // In the top layer, no transform, filter or containment of the page can move or clip it.
    if ('popover' in HTMLElement.prototype) frame.current.showPopover();
  }, []);

  function open(): void {
    // Where the panel covers the page, the page is out of reach of keys and screen readers too.
    if (matchMedia('(max-width: 480px), (max-height: 480px)').matches) panel.current?.showModal();
    else panel.current?.show();
    setOpen(true);
  }

  function close(): void {
    panel.current?.close();
    launcher.current?.focus();
    setOpen(false);
  }

  return (
    <div class="widget" ref={frame} lang="en" popover="manual">
      <button
        ref={launcher}
        type="button"
        class="launcher"
        aria-label={`Chat with ${title}`}
        aria-haspopup="dialog"
        aria-expanded={isOpen}
        onClick={isOpen ? close : open}
      >
        <Icon name={isOpen ? 'down' : 'chat'} />
      </button>
      <dialog
        ref={panel}
        aria-label={`Chat with ${title}`}
        onCancel={close}
        onKeyDown={(event) => {
          if (event.key === 'Escape' && !isComposing(event)) close();
        }}
      >
        {isOpen && (
          <Chat client={client} title={title} embedded>
            <button type="button" class="round" aria-label="Close" title="Close" onClick={close}>
              <Icon name="close" />
            </button>
          </Chat>
        )}
      </dialog>
    </div>
  );
}

function mount(client: ChatClient, title: string): void {
  const host = document.createElement('troupe-chat');
  const shadow = host.attachShadow({ mode: 'open' });
  // Unlike a <style>, a constructed sheet is not blocked by the page's Content Security Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  shadow.adoptedStyleSheets = [sheet];
  // The page can't see that a field has the focus, and would take typing for its shortcuts.
  for (const type of ['keydown', 'keypress', 'keyup']) {
    shadow.addEventListener(type, (event) => event.stopPropagation());
  }
  document.body.append(host);
  render(<Widget client={client} title={title} />, shadow);
}

const script = document.currentScript;
if (script instanceof HTMLScriptElement && script.dataset.bot) {
  const { bot, title = bot, language, jwt } = script.dataset;
  const server = new URL('.', script.src).href.slice(0, -1);
  const pageLanguage = document.documentElement.lang;
  const client = new ChatClient({ server, bot, language, pageLanguage });
  exposeSignIn(bot, client.customer);
  if (jwt !== undefined) client.customer.signIn(jwt);
  // The page's own markup must not keep a customer's JWT after they have signed out.
  delete script.dataset.jwt;
  const start = (): void => mount(client, title);
  if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', start);
  else start();
} else {
  console.error('Troupe: name the bot, as in <script src="…/widget.js" data-bot="shop"></script>');
}
