import type { Agent } from '../../program/bot.ts';
import type { BotScope, Scope } from '../scope.ts';
import { modelIn } from '../setup/model.ts';
import { compileProgram } from '../steps/program.ts';
import { field, stringsOf } from '../yaml/node.ts';
import type { Common, Declaration } from './kind.ts';

export function compileAgent(declaration: Declaration, botScope: BotScope): Agent {
  const { name, span, node, kind, description } = declaration;
  let claims = 0;
  const scope: Scope = {
    ...botScope,
    agent: declaration,
    nextClaimId: () => `${name}#${++claims}`,
  };
  const common: Common = {
    name,
    span,
    description,
    examples: stringsOf(field(node, 'examples')),
    args: [...declaration.args.values()],
    ...modelIn(node),
    program: compileProgram(declaration, kind.type, scope),
  };
  return kind.compile(common, declaration, scope);
}
