import { field } from '../yaml/node.ts';
import type { AgentKind } from './kind.ts';
import { exitOf, fallbackOf } from './policies.ts';

export const ensembleKind: AgentKind = {
  type: 'ensemble',
  distinctiveKeys: ['contains'],
  compile: (common, { node, members }, scope) => ({
    type: 'ensemble',
    ...common,
    members,
    ...fallbackOf(field(node, 'fallback'), scope),
    ...exitOf(field(node, 'exit'), scope),
  }),
};
