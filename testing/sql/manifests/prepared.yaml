server:
  name: db
  database: {url: "${DATABASE_URL}", prepare: true, connections: 1}
tools:
  get:
    description: Get an entry.
    annotations: {readOnlyHint: true}
    input: {id: int}
    sql: select * from entries where id = :id
    output: {label: str}
