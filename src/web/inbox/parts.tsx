import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';
import { duration, MINUTE, titleOf } from './words.ts';

const HUES = 6;
const LONG_WAIT_MS = 5 * MINUTE;

/** It follows the clock, so that all times on the page change together. */
export function useNow(everyMs: number): number {
  const [tick, setTick] = useState(0);
  useEffect(() => {
    const timer = setTimeout(() => setTick(tick + 1), everyMs - (Date.now() % everyMs));
    return () => clearTimeout(timer);
  }, [tick, everyMs]);
  return Math.floor(Date.now() / everyMs) * everyMs;
}

/** A wait that ticks. It turns red when it is long, or in the last minute before `until`. */
export function Wait({ since, until }: { since: string; until?: string }): VNode {
  const now = useNow(1000);
  const ms = now - Date.parse(since);
  const isLong = ms > LONG_WAIT_MS || (until !== undefined && Date.parse(until) - now < MINUTE);
  return (
    <span class={isLong ? 'wait long' : 'wait'}>
      <Icon name="clock" />
      <span class="unseen">Waiting for </span>
      {duration(ms)}
    </span>
  );
}

/** A customer's is round and pale, and a person's square and solid, whatever their names. */
export function Avatar({ name, kind }: { name: string; kind: 'customer' | 'person' }): VNode {
  const hue = Array.from(name).reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % HUES;
  const initials = name.match(/(?<![\p{L}\p{N}])[\p{L}\p{N}]/gu)?.slice(0, 2) ?? [];
  const isNameless = kind === 'customer' && titleOf(name) !== name;
  return (
    <span class={`avatar ${kind} hue-${hue}`} aria-hidden="true">
      {isNameless || initials.length === 0 ? <Icon name="user" /> : initials.join('')}
    </span>
  );
}

interface EmptyProps {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}

export function Empty({ icon, title, children }: EmptyProps): VNode {
  return (
    <div class="empty">
      <span class="emblem">
        <Icon name={icon} />
      </span>
      <p class="title">{title}</p>
      {children && <p>{children}</p>}
    </div>
  );
}

interface ToolProps {
  icon: IconName;
  label: string;
  shortcut?: string;
  isPressed?: boolean;
  class?: string;
  onClick: () => void;
}

export function IconButton({ icon, label, shortcut, isPressed, ...rest }: ToolProps): VNode {
  return (
    <button
      type="button"
      class={`tool ${rest.class ?? ''}`}
      aria-label={label}
      aria-pressed={isPressed}
      aria-keyshortcuts={shortcut}
      title={shortcut ? `${label} (${shortcut})` : label}
      onClick={rest.onClick}
    >
      <Icon name={icon} />
    </button>
  );
}

interface SelectProps {
  label: string;
  /** The words for no choice. Without them, there is always one. */
  any?: string;
  options: Record<string, string> | string[];
  value: string | undefined;
  onPick: (value: string | undefined) => void;
}

export function Select({ label, any, options, value, onPick }: SelectProps): VNode {
  const titles = new Map(
    Array.isArray(options) ? options.map((name) => [name, name]) : Object.entries(options),
  );
  // A link may name a value that is no longer on offer, and it still filters.
  if (value !== undefined && !titles.has(value)) titles.set(value, value);
  return (
    <span class={any && value ? 'select set' : 'select'}>
      <select
        aria-label={label}
        value={value ?? ''}
        onChange={({ currentTarget }) => onPick(currentTarget.value || undefined)}
      >
        {any && <option value="">{any}</option>}
        {[...titles].map(([name, title]) => (
          <option key={name} value={name}>
            {title}
          </option>
        ))}
      </select>
      <Icon name="down" />
    </span>
  );
}

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it gives the focus back, and removing it would not.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <div class="bar">
        <h2 id={id}>{title}</h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </div>
      {children}
    </dialog>
  );
}
