import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import type { ToolOutcome } from '../../engine/ports.ts';
import { toJson } from '../to-json.ts';

/** Structured content, or else the text. Never a list, which could pass for directives. */
export function outcomeOf({ content, structuredContent, isError }: CallToolResult): ToolOutcome {
  const text = content.map(textOf).join('\n');
  if (isError) return { ok: false, error: text || 'It failed, and gave no reason.', printed: '' };
  return { ok: true, value: structuredContent ? toJson(structuredContent) : text, printed: '' };
}

function textOf(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource':
      return 'text' in block.resource ? block.resource.text : `[resource: ${block.resource.uri}]`;
    case 'resource_link':
      return `[resource: ${block.uri}]`;
    case 'image':
    case 'audio':
      return `[${block.type}: ${block.mimeType}]`;
  }
}
