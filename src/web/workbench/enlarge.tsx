import type { JSX } from 'preact';

/** While it is ticked, the style sheet gives its pane all the room beside the chat. */
export function Enlarge(): JSX.Element {
  return (
    <label class="aside enlarge">
      <input type="checkbox" /> Enlarge
    </label>
  );
}
