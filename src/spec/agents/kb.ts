import type { Source } from '../bot.ts';
import { findPath, missingPath } from '../files/paths.ts';
import type { Project } from '../files/project.ts';
import { field, itemsOf, textOf, textsOf, type Scalar } from '../yaml/node.ts';
import type { AgentKind } from './kind.ts';

export const kbKind: AgentKind = {
  type: 'kb',
  telltales: ['faq', 'sources'],
  ending: 'answer',
  compile: (common, { node }, { project }) => ({
    type: 'kb',
    ...common,
    faq: itemsOf(field(node, 'faq')).flatMap((pair) => {
      const [question, answer] = [textOf(field(pair, 'q')), textOf(field(pair, 'a'))];
      return question && answer ? [{ question: question.text, answer: answer.text }] : [];
    }),
    retrieval: {
      chunkSize: 1000,
      overlap: 100,
      topK: 4,
      topP: 1,
      documents: [],
      crawl: { depth: 1, pages: 20 },
    },
    sources: textsOf(field(node, 'sources')).flatMap((written) => sourceOf(written, project) ?? []),
  }),
};

function sourceOf(written: Scalar, project: Project): Source | undefined {
  const { text, span } = written;
  if (/^https?:\/\//i.test(text)) return { kind: 'url', url: text, span };
  const path = findPath(project, written);
  if (path !== undefined) return { kind: 'path', path, span };
  project.report.warning({ code: 'missing-source', ...missingPath(project, written) });
  return undefined;
}
