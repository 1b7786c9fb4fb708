server:
  name: db
  database: ${DATABASE_URL}
  allow: [missing-description]
include: shared.yaml
tools:
  among:
    annotations: {readOnlyHint: true}
    input: {ids: "list[int]"}
    sql: select id from entries where id in (select value from json_each(:ids)) order by id
    output: list[int]
  notes:
    annotations: {readOnlyHint: true}
    input: {tenant: Tenant}
    sql: select text from notes where tenant = :tenant
    output: list[str]
