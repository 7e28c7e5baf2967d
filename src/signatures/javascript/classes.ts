import type * as t from '@babel/types';
import { constructorFault, type SourceFile } from '../source.ts';
import { spanOf } from './parse.ts';
import { bare, keyOf } from './values.ts';

export interface Method {
  name: string;
  member: t.ClassMethod | t.ClassProperty;
  /** The function, unless the member is a field that holds something else. */
  node: t.Node;
}

/** The public members that a class itself declares for its instances. */
export function methodsOf(file: SourceFile, { body }: t.Class): Method[] {
  return body.body.flatMap((member): Method[] => {
    if (member.type !== 'ClassMethod' && member.type !== 'ClassProperty') return [];
    if (member.type === 'ClassMethod' && member.kind === 'constructor') {
      const needed = member.params.find(isRequired);
      if (needed) throw constructorFault(spanOf(file, needed));
    }
    const name = keyOf(member);
    const isPublic = !member.static && (member.accessibility ?? 'public') === 'public';
    if (!isPublic || name === undefined || name.startsWith('_')) return [];
    if (member.type === 'ClassMethod') {
      return member.kind === 'method' ? [{ name, member, node: member }] : [];
    }
    return member.value ? [{ name, member, node: bare(member.value) }] : [];
  });
}

function isRequired(node: t.Node): boolean {
  if (node.type === 'TSParameterProperty') return isRequired(node.parameter);
  if (node.type === 'AssignmentPattern' || node.type === 'RestElement') return false;
  return !('optional' in node && node.optional);
}
