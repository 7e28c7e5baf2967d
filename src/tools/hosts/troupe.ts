// What `troupe` is to a bot's own files, whether or not it is installed beside them.

/** The definition has been read from the source already. The host only calls its `run`. */
export function tool<RunnableDefinition>(definition: RunnableDefinition): RunnableDefinition {
  return definition;
}
