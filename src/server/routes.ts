import { channelRoutes } from './channels/routes.ts';
import type { Routes } from './context.ts';
import { deployRoutes } from './deploy/routes.ts';
import { healthRoutes } from './health.ts';
import { micaRoutes } from './mica/routes.ts';
import { conversationRoutes } from './native/conversations.ts';
import { messageRoutes } from './native/messages.ts';
import { streamRoutes } from './native/streams.ts';
import { openaiRoutes } from './openai/routes.ts';
import { pages } from './pages.ts';
import { workbenchRoutes } from './workbench/routes.ts';

export const ROUTES: Routes[] = [
  // Each is registered in a scope of its own.
  healthRoutes,
  conversationRoutes,
  messageRoutes,
  streamRoutes,
  openaiRoutes,
  micaRoutes,
  deployRoutes,
  channelRoutes,
  pages,
  workbenchRoutes,
];
