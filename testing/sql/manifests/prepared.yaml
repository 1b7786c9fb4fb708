server:
  name: db
  database: {url: "${DATABASE_URL}", prepare: true, connections: 1}
tools:
  get:
    description: Get an entry.
    annotations: {readOnlyHint: true}
    input: {id: int}
    sql: select * from entries where id = :id
    output: Label
  sneak: {description: Write through a function., annotations: {readOnlyHint: true}, sql: select wipe(), output: int}
  touch: {description: Mark each entry., sql: "update entries set label = label || '!'"}
types:
  Label:
    fields: {label: str}
    x-rust-derive: [sqlx::FromRow]
