server: {name: s}
types:
  Nested: {fields: {inner: {fields: {a: str}}, code: {type: str, pattern: '^a'}, ids: "list[int]", id: {type: str, format: uuid}}}
  Word: str
questions: [Nested, Word, Nestd]
tools:
  blank: {description: Guards nothing., scopes: , confirm: true}
  spaced: {description: Has two scopes in one., scopes: [a b]}
  misspelt: {description: Deletes., input: {key: str}, confirm: "Delete {kye}?"}
  unclosed: {description: Deletes., input: {key: str}, confirm: "Delete {key?"}
  unmetered: {description: Has no period., rate: 60}
  stopped: {description: Allows nothing., rate: 0/m}
