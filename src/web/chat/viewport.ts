/** Keeps `--seen-top` and `--seen-height` at the part of the page that a phone's keyboard leaves. */
export function followViewport({ style }: HTMLElement): void {
  const viewport = visualViewport;
  const measure = (): void => {
    // Zooming in shrinks the viewport too, and must not move anything.
    if (viewport?.scale !== 1) return;
    style.setProperty('--seen-top', `${viewport.offsetTop}px`);
    style.setProperty('--seen-height', `${viewport.height}px`);
  };
  viewport?.addEventListener('resize', measure);
  viewport?.addEventListener('scroll', measure);
}
