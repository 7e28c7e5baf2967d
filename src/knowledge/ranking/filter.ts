import picomatch from 'picomatch';

/** Whether a document is named by its path or URL, its file's name, a folder above it or a glob. */
export function filterOf(patterns: string[]): (name: string) => boolean {
  if (patterns.length === 0) return () => true;
  const plain = patterns.map((each) => each.replace(/^\.\/|\/$/g, '').toLowerCase());
  const fitsGlob = picomatch(
    plain.filter((each) => /[*?[{]/.test(each)),
    { dot: true, nonegate: true, noextglob: true },
  );
  return (written) => {
    const name = written.toLowerCase();
    const file = name.slice(name.lastIndexOf('/') + 1);
    return (
      plain.some((each) => each === file || `${name}/`.startsWith(`${each}/`)) ||
      fitsGlob(name) ||
      fitsGlob(file)
    );
  };
}
