import type { JSX } from 'preact';

/** While it is ticked, the style sheet gives its pane all the room beside the chat. */
export function Enlarge(): JSX.Element {
  return (
    <label class="aside enlarge">
      <input type="checkbox" /> Enlarge
    </label>
  );
}

/** Scrolls a pane to centre `part`, unless it is visible. The page itself does not scroll. */
export function reveal(pane: Element, part: Element): void {
  const [outer, inner] = [pane.getBoundingClientRect(), part.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - Math.max(outer.height - inner.height, 0) / 2;
  }
  if (inner.width < outer.width && (inner.left < outer.left || inner.right > outer.right)) {
    pane.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }
}
