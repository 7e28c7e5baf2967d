import { field } from '../yaml/node.ts';
import type { AgentKind } from './kind.ts';
import { fallbackOf } from './policies.ts';

export const flowKind: AgentKind = {
  type: 'flow',
  distinctiveKeys: ['steps'],
  compile: (common, { node }, scope) => ({
    type: 'flow',
    ...common,
    ...fallbackOf(field(node, 'fallback'), scope),
  }),
};
