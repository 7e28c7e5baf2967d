import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Dialog } from './parts.tsx';
import { saved } from './saved.ts';

const HELP: Record<string, [keys: string[], does: string][]> = {
  Move: [
    [['j'], 'Next conversation'],
    [['k'], 'Previous conversation'],
    [['/'], 'Search'],
    [['1', '2', '3'], 'Waiting, Mine, With teammates'],
    [['4', '5', '6'], 'Live, All, Reports'],
    [['Esc'], 'Leave a field, or close'],
    [['?'], 'This help'],
  ],
  'In a conversation': [
    [['t'], 'Take over'],
    [['r'], 'Write a reply'],
    [['Enter'], 'Send it'],
    [['Shift', 'Enter'], 'New line'],
    [['b'], 'Give back to the bot'],
    [['d'], 'Show or hide the details'],
    [['s'], 'Save as test'],
  ],
};

/** Single keys, which do nothing while the operator types or a dialog is open. */
export function useShortcuts(actions: Record<string, (() => void) | undefined>): void {
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      const action = actions[key];
      if (!action || ctrlKey || metaKey || altKey || event.defaultPrevented) return;
      if (target instanceof Element && target.matches('input, textarea, select')) return;
      if (document.querySelector('dialog[open]')) return;
      if (saved.shortcuts.read() === false && key !== 'Escape') return;
      event.preventDefault();
      action();
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  });
}

export function ShortcutHelp({ onClose }: { onClose: () => void }): VNode {
  const [isOn, setOn] = useState(saved.shortcuts.read() ?? true);
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <div class="shortcuts">
        {Object.entries(HELP).map(([title, rows]) => (
          <div key={title}>
            <h3>{title}</h3>
            <dl>
              {rows.map(([keys, does]) => (
                <div key={does}>
                  <dt>{does}</dt>
                  <dd>
                    {keys.map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </div>
        ))}
      </div>
      <label class="choice">
        <input
          type="checkbox"
          checked={isOn}
          onChange={({ currentTarget: { checked } }) => {
            saved.shortcuts.write(checked);
            setOn(checked);
          }}
        />
        Use single-key shortcuts
      </label>
    </Dialog>
  );
}
