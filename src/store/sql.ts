export type SqlValue = string | number | Uint8Array | null;

/** A statement, or a part of one, with a `?` for each value. */
export interface Sql {
  text: string;
  values: SqlValue[];
}

/** An interpolated value becomes a parameter, unless it is `Sql` itself. Undefined is NULL. */
export function sql(texts: TemplateStringsArray, ...parts: (Sql | SqlValue | undefined)[]): Sql {
  let text = texts[0] ?? '';
  const values: SqlValue[] = [];
  parts.forEach((part = null, index) => {
    const inner = isSql(part) ? part : { text: '?', values: [part] };
    text += inner.text + (texts[index + 1] ?? '');
    values.push(...inner.values);
  });
  return { text, values };
}

function isSql(part: Sql | SqlValue): part is Sql {
  return typeof part === 'object' && part !== null && 'text' in part;
}

/** Neither database can hold NUL or half a surrogate pair, so names are stored JSON-escaped. */
export function escaped(name: string): string {
  return JSON.stringify(name).slice(1, -1);
}

export function unescaped(column: string): string {
  const parse: (text: string) => string = JSON.parse;
  return parse(`"${column}"`);
}

/** Many rows as one parameter, for `Dialect.rows`. Each value is JSON text, which the database does not parse. */
export function packed(rows: [key: string | number, value: unknown][]): string {
  const pairs = rows.map(([key, value]) => [escaped(String(key)), JSON.stringify(value)]);
  return JSON.stringify(Object.fromEntries(pairs));
}

/** A condition, or none if there is no name to compare with. */
export function equal(column: Sql, name: string | undefined): Sql | undefined {
  return name === undefined ? undefined : sql`${column} = ${escaped(name)}`;
}

export function allOf(conditions: (Sql | undefined)[]): Sql {
  return conditions.reduce<Sql>((all, each) => (each ? sql`${all} AND ${each}` : all), sql`true`);
}
