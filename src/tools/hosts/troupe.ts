// The module that a tool gets from `import ... from 'troupe'`, even if Troupe is not installed
// there.

/** The definition has been read from the source already. The host only calls its `run`. */
export function tool<RunnableDefinition>(definition: RunnableDefinition): RunnableDefinition {
  return definition;
}
