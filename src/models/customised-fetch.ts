const DISPATCHERS = [1, 2].map((version) => Symbol.for(`undici.globalDispatcher.${version}`));
const USUAL = ['Agent', 'Dispatcher1Wrapper'];

/** Whether this process has replaced `fetch`, or given it a proxy, a mock or certificates. */
export function isFetchCustomised(): boolean {
  if (!String(fetch).includes('internal/deps/undici')) return true;
  return DISPATCHERS.some((key) => isCustom(Reflect.get(globalThis, key)));
}

function isCustom(dispatcher: unknown): boolean {
  if (typeof dispatcher !== 'object' || dispatcher === null) return false;
  if (!USUAL.includes(dispatcher.constructor.name)) return true;
  const key = Object.getOwnPropertySymbols(dispatcher).find(
    ({ description }) => description === 'options',
  );
  const options: unknown = key && Reflect.get(dispatcher, key);
  return (
    typeof options === 'object' && options !== null && Reflect.get(options, 'connect') !== undefined
  );
}
