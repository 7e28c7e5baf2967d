/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** What lies at a dotted path, if anything does. */
export function at(value: unknown, path: string): unknown {
  const step = (holder: unknown, key: string): unknown =>
    typeof holder === 'object' && holder ? Reflect.get(holder, key) : undefined;
  return path.split('.').reduce(step, value);
}

export function textAt(value: unknown, path: string): string {
  const found = at(value, path);
  return typeof found === 'string' ? found : '';
}

export function listAt(value: unknown, path: string): unknown[] {
  const found = at(value, path);
  return Array.isArray(found) ? found : [];
}
