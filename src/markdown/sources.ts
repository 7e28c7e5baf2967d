/** Sources where there is only text: each by its title, and a web page with its address too. */
export function sourceLines(sources: string[] = [], titles: Record<string, string> = {}): string[] {
  const titled = new Map(Object.entries(titles));
  const lines = sources.map((source) => {
    const title = titled.get(source);
    return title && /^https?:\/\//i.test(source) ? `${title} (${source})` : (title ?? source);
  });
  return [...new Set(lines)];
}
