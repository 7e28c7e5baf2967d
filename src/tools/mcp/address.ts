import { own } from '../../json/json.ts';
import { fillInText, type Environment } from '../../program/settings.ts';
import type { McpAddress } from '../../program/tool.ts';

/** The address with its variables filled in. Throws on one that is not set. */
export function filledIn(address: McpAddress, env: Environment): McpAddress {
  const fill = (text: string): string =>
    fillInText(text, (name) => {
      const value = own(env, name);
      if (!value) throw new Error(`${name} is not set. Set it in the environment or in .env.`);
      return value;
    });
  const fillAll = (record: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(record).map(([name, text]) => [name, fill(text)]));

  switch (address.kind) {
    case 'http':
      return { kind: 'http', url: fill(address.url), headers: fillAll(address.headers) };
    case 'stdio': {
      const [command, args] = [fill(address.command), address.args.map(fill)];
      return { kind: 'stdio', command, args, env: fillAll(address.env) };
    }
  }
}
