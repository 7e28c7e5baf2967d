import { quote } from '../../diagnostics/report.ts';
import { loadTinyglobby } from '../../lazy.cjs';
import type { Source } from '../../program/bot.ts';
import { isForTesting } from '../../system/test-files.ts';
import { reasoningIn } from '../facts/reasoning.ts';
import { findPath, homeOf, missingPath } from '../files/paths.ts';
import type { Project } from '../files/project.ts';
import { field, itemsOf, textOf, textsOf, type Scalar } from '../yaml/node.ts';
import type { AgentKind } from './kind.ts';
import { retrievalOf } from './retrieval.ts';

const ANSWERS = ['written', 'passages', 'span'] as const;

export const kbKind: AgentKind = {
  type: 'kb',
  telltales: ['faq', 'sources', 'facts'],
  compile: (common, { node }, scope) => ({
    type: 'kb',
    ...common,
    faq: itemsOf(field(node, 'faq')).flatMap((pair) => {
      const [question, answer] = [textOf(field(pair, 'q')), textOf(field(pair, 'a'))];
      return question && answer ? [{ question: question.text, answer: answer.text }] : [];
    }),
    ...reasoningIn(node, scope),
    retrieval: retrievalOf(node, scope.project),
    answer: ANSWERS.find((each) => each === textOf(field(node, 'answer'))?.text),
    sources: textsOf(field(node, 'sources')).flatMap((written) =>
      sourcesOf(written, scope.project),
    ),
  }),
};

function sourcesOf(written: Scalar, project: Project): Source[] {
  const { text, span } = written;
  if (/^https?:\/\//i.test(text)) return [{ kind: 'url', url: text, span }];
  const path = findPath(project, written);
  if (path !== undefined) return [{ kind: 'path', path, span }];

  const pattern = text.replaceAll('\\', '/');
  const { globSync, isDynamicPattern } = loadTinyglobby();
  if (!isDynamicPattern(pattern)) {
    project.report.warning({ code: 'missing-source', ...missingPath(project, written) });
    return [];
  }
  const paths = globSync(pattern, {
    cwd: homeOf(project, written).folder,
    absolute: true,
    followSymbolicLinks: false,
    ignore: ['**/node_modules/**', '**/~$*'],
  }).filter((each) => !isForTesting(each));
  if (paths.length === 0) {
    const message = `no file matches ${quote(text)}`;
    const remedy = 'give the pattern relative to this file; "**" goes into folders';
    project.report.warning({ code: 'missing-source', message, span, remedy });
  }
  return paths.sort().map((each) => ({ kind: 'path', path: each, span }));
}
