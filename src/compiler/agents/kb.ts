import { quote } from '../../diagnostics/report.ts';
import { loadTinyglobby } from '../../lazy.cjs';
import type { Retrieval, Source } from '../../program/bot.ts';
import { isForTesting } from '../../system/test-files.ts';
import { absolutePath, baseFolderOf, findPath, missingPath } from '../files/paths.ts';
import type { Project } from '../files/project.ts';
import { modelIn } from '../settings/model.ts';
import {
  field,
  itemsOf,
  numberOf,
  stringsOf,
  textOf,
  textsOf,
  type Node,
  type Scalar,
} from '../yaml/node.ts';
import { reasoningIn } from './facts.ts';
import type { AgentKind } from './kind.ts';

const ANSWERS = ['written', 'passages', 'span'] as const;

export const kbKind: AgentKind = {
  type: 'kb',
  distinctiveKeys: ['faq', 'sources', 'facts'],
  compile: (common, { node }, scope) => ({
    type: 'kb',
    ...common,
    faq: itemsOf(field(node, 'faq')).flatMap((pair) => {
      const [question, answer] = [textOf(field(pair, 'q')), textOf(field(pair, 'a'))];
      const { text } = scope.translator;
      return question && answer ? [{ question: text(question), answer: text(answer) }] : [];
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
    cwd: baseFolderOf(project, written).folder,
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

function retrievalOf(agent: Node, project: Project): Retrieval {
  const number = (key: string): number | undefined => numberOf(field(agent, key));
  const chunkSize = number('chunk_size') ?? 1000;
  const overlap = number('overlap') ?? Math.round(chunkSize / 10);
  if (overlap > chunkSize / 2) {
    project.report.error({
      code: 'wrong-value',
      message: `an "overlap" of ${overlap} is more than half of the "chunk_size", ${chunkSize}`,
      span: (field(agent, 'overlap') ?? agent).span,
      remedy: `write ${Math.floor(chunkSize / 2)} or less`,
    });
  }
  const crawl = field(agent, 'crawl');
  const index = textOf(field(agent, 'index'));
  return {
    chunkSize,
    overlap,
    topK: number('top_k') ?? 4,
    topP: number('top_p') ?? 1,
    minScore: number('min_score'),
    documents: stringsOf(field(agent, 'documents')),
    crawl: {
      depth: numberOf(field(crawl, 'depth')) ?? 1,
      pages: numberOf(field(crawl, 'pages')) ?? 20,
    },
    index: index && absolutePath(baseFolderOf(project, index), index.text),
    embedding: modelIn(agent, 'embedding').model,
    reranker: modelIn(agent, 'reranker').model,
  };
}
