import type { Json } from '../../json/json.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { Expression } from '../../program/expression.ts';
import { textKey } from '../../program/languages.ts';
import { compileTemplate } from '../expressions/template.ts';
import type { Translator } from '../scope.ts';
import type { Translations } from './locale-file.ts';
import type { Sentences } from './sentences.ts';

type Handlebars = Extract<Expression, { kind: 'handlebars' }>;

/** Compiles the author's texts in another language. One that has no translation stays as it is. */
export function translatorOf(
  translations: Translations,
  { members }: Sentences,
  { variables }: CompiledBot,
): Translator {
  const translate = (text: string): string => translations.get(textKey(text))?.text ?? text;
  const inAnyCase = new Map([...translations].map(([key, { text }]) => [key.toLowerCase(), text]));

  /** The members that a value can be. A key of a tool's result goes by the args of its name. */
  function membersOf(value: Expression): string[] {
    if (value.kind === 'title') return membersOf(value.arg);
    if (value.kind === 'arg') return members.get(value.variable) ?? [];
    const key = value.kind === 'index' && value.key.kind === 'literal' && value.key.value;
    return [...variables.values()]
      .filter(({ args }) => args.some(({ name }) => name === key))
      .flatMap((variable) => members.get(variable.key) ?? []);
  }

  /** A sentence shows a member by its title. What it computes or compares is still the value. */
  function withTitles(shown: Expression): Expression {
    if (shown.kind === 'text') return { ...shown, parts: shown.parts.map(withTitles) };
    if (shown.kind === 'handlebars') return { ...shown, render: printingTitles(shown) };
    if (shown.kind === 'format' && shown.name === 'list') {
      return { ...shown, args: shown.args.map(withTitles) };
    }
    const titles = membersOf(shown).map((member): [string, string] => [member, translate(member)]);
    if (titles.length === 0) return shown;
    return { kind: 'titled', value: shown, titles: Object.fromEntries(titles), span: shown.span };
  }

  function printingTitles({ bindings, render }: Handlebars): Handlebars['render'] {
    const membersByName = new Map(bindings.map(([name, value]) => [name, membersOf(value)]));
    const titled = (value: Json, name = ''): Json => {
      if (Array.isArray(value)) return value.map((item) => titled(item, name));
      const member = membersByName.get(name)?.find((each) => each === value);
      return member === undefined ? value : translate(member);
    };
    return (values, printer) =>
      render(values, {
        ...printer,
        show: (value, name) => printer.show(titled(value, name), name),
      });
  }

  return {
    template: (written, scope) =>
      withTitles(compileTemplate(translations.get(textKey(written.text)) ?? written, scope)),
    text: ({ text }) => translate(text),
    // The author's are kept too, for a user who mixes the two languages.
    examples(written) {
      const own = written.map(({ text }) => text);
      return [...new Set([...own.map(translate), ...own])];
    },
    clicks: (titles) =>
      titles.map(
        (title) =>
          translations.get(textKey(title))?.text ??
          inAnyCase.get(textKey(title).toLowerCase()) ??
          title,
      ),
  };
}
