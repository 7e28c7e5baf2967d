import { createHash } from 'node:crypto';
import type { ChangeNotifier } from './change-notifier.ts';
import type { Driver } from './driver.ts';
import { escaped, sql, unescaped } from './sql.ts';
import type { DeploymentStore } from './store.ts';

export function deploymentsIn(driver: Driver, notifier: ChangeNotifier): DeploymentStore {
  return {
    async deploy(name, zip) {
      const sha256 = createHash('sha256').update(zip).digest('hex');
      await driver.write(
        sql`INSERT INTO troupe_deployments (name, sha256, zip)
          VALUES (${escaped(name)}, ${sha256}, ${Buffer.from(zip)})
          ON CONFLICT (name) DO UPDATE SET sha256 = excluded.sha256, zip = excluded.zip RETURNING name`,
        notifier.notify({ kind: 'deployed' }),
      );
    },

    async deployments() {
      const rows = await driver.read<{ name: string; sha256: string }>(
        sql`SELECT name, sha256 FROM troupe_deployments ORDER BY name`,
      );
      return rows.map(({ name, sha256 }) => ({ name: unescaped(name), sha256 }));
    },

    async deployment(name) {
      const [row] = await driver.read<{ zip: ArrayBuffer | Uint8Array }>(
        sql`SELECT zip FROM troupe_deployments WHERE name = ${escaped(name)}`,
      );
      return row && new Uint8Array(row.zip);
    },
  };
}
