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
types:
  Label:
    fields: {label: str}
    x-rust-derive: [sqlx::FromRow]
