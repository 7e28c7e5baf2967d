import type { Retrieval } from '../../program/bot.ts';
import { absolutePath, homeOf } from '../files/paths.ts';
import type { Project } from '../files/project.ts';
import { modelIn } from '../setup/model.ts';
import { field, numberOf, stringsOf, textOf, type Node } from '../yaml/node.ts';

export function retrievalOf(agent: Node, project: Project): Retrieval {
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
    index: index && absolutePath(homeOf(project, index), index.text),
    embedding: modelIn(agent, 'embedding').model,
    reranker: modelIn(agent, 'reranker').model,
  };
}
