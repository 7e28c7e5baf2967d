import { neighbour, readText, type Project } from '../files/project.ts';
import type { Report } from '../report.ts';
import { validate } from '../schema/validate.ts';
import type { ModelChoice } from '../settings.ts';
import { entriesOf, field, isEmpty, textOf, type Node } from '../yaml/node.ts';
import { parseYaml } from '../yaml/parse.ts';
import { withSettings } from './model.ts';

export interface Config {
  name?: string;
  model?: ModelChoice;
  node?: Node;
}

/** What the `config.yml` beside the entry says, if there is one. */
export function readConfig(project: Project): Config {
  const { report } = project;
  const path = neighbour(project, ['config.yml', 'config.yaml']);
  const file = path === undefined ? undefined : readText(project, path);
  const node = file && parseYaml(file, report);
  if (!node || isEmpty(node)) return {};
  validate({ node, name: 'the config' }, 'config', report);

  const chat = ['llm', 'llm_config']
    .map((key) => field(field(node, key), 'chat') ?? field(node, key))
    .find((each) => entriesOf(each).some(({ key }) => key.text !== 'embedding'));
  return {
    node,
    name: textOf(field(node, 'bot_name'))?.text,
    model: chat && chatModel(chat, report),
  };
}

function chatModel(node: Node, report: Report): ModelChoice {
  const written = textOf(field(node, 'provider'));
  const provider = written?.text.toLowerCase() ?? 'openai';
  const name = textOf(field(node, 'model'));
  if (written && provider === 'custom' && !field(node, 'server')) {
    report.error({
      code: 'missing-key',
      message: 'a custom provider needs a "server"',
      span: written.span,
      remedy: 'add it, like this:\nserver: http://localhost:8080',
    });
  }
  return withSettings(
    name?.text ? `${provider}/${name.text}` : provider,
    (name ?? written ?? node).span,
    node,
  );
}
