import type { Json } from '../../../json/json.ts';
import { show } from '../../../json/show.ts';
import { BOUNDS } from '../../bounds.ts';
import { handlebars, SHOW } from './library.ts';

const COMPILE: CompileOptions = {
  noEscape: true,
  knownHelpersOnly: true,
  knownHelpers: { [SHOW]: true, log: false },
  // The parser has dealt with white space already, and a second pass would take more.
  ignoreStandalone: true,
};

/** Fills a template that `compileHandlebars` has checked. Past a bound, a partial is left out. */
export function rendererOf(
  program: hbs.AST.Program,
  partials: ReadonlyMap<string, hbs.AST.Program>,
): (values: Record<string, Json>) => string {
  const template = handlebars().compile(program, COMPILE);
  const templates = [...partials].map(([name, each]) => ({
    name,
    fill: handlebars().compile(each, COMPILE),
  }));

  return (values) => {
    let depth = 0;
    let inclusions = 0;
    const bounded = templates.map(({ name, fill }): [string, HandlebarsTemplateDelegate] => [
      name,
      (context: unknown, options) => {
        if (depth >= BOUNDS.nesting || ++inclusions > BOUNDS.inclusions) return '';
        depth++;
        const text = fill(context, options);
        depth--;
        return text;
      },
    ]);
    return template(values, {
      helpers: { [SHOW]: (value: Json | undefined) => show(value ?? null) },
      partials: Object.fromEntries(bounded),
      // These are the defaults, but saying so keeps the library from logging each refusal.
      allowProtoPropertiesByDefault: false,
      allowProtoMethodsByDefault: false,
    });
  };
}
