# Statements that both engines take.
types:
  Tenant: {type: str, from: caller.subject}
  Thing:
    fields:
      id: int
      big: int
      ratio: float
      price: decimal
      code: uuid
      day: date
      at: datetime
      flag: bool
      mood: {enum: [glad, sad]}
      extra: {fields: {tags: "list[str]", cost: decimal}}
      numbers: list[int]
      words: list[str]
      data: {type: str, contentEncoding: base64}
      note: str?
  Entry:
    fields: {id: int, label: str}

tools:
  store:
    input: Thing
    sql: store.sql
    output: Thing
    errors: {unique: "There is a thing {id} already."}
  quoting:
    annotations: {readOnlyHint: true}
    input: {text: str, mail: "email?"}
    sql: |
      -- it's :not a parameter;
      select ':a;''' || :text /* :b */ || case when :mail is null then '' else '!' end as ":c"
    output: str
  entries:
    annotations: {readOnlyHint: true}
    input: {least: {type: int, default: 0}}
    sql: select id, label from entries where id >= :least -- by key
    page: {by: [label, id], size: 5000}
    output: list[Entry]
  newest:
    annotations: {readOnlyHint: true}
    sql: select id from entries
    page: {by: id, descending: true}
    budget: 1000
    output: list[int]
  by_label:
    annotations: {readOnlyHint: true}
    sql: select label from entries
    page: {by: label}
    output: list[str]
  endless:
    annotations: {readOnlyHint: true}
    sql: with recursive r(n) as (select 1 union all select n + 1 from r) select n from r
    budget: 1000
    output: list[int]
  slow_read:
    annotations: {readOnlyHint: true}
    timeout: 300ms
    sql: with recursive r(n) as (select 1 union all select n + 0 from r) select count(*) as forever from r
    output: int
  slow_write:
    sql:
      - insert into entries values (-1, 'half')
      - with recursive r(n) as (select 1 union all select n + 0 from r) select count(*) as forever from r
  add:
    input: {id: int, label: str}
    sql: insert into entries values (:id, :label) returning id, label
    output: {id: int, label: {type: str, maxLength: 10}}
  remove:
    input: {id: int}
    sql: delete from entries where id = :id
    errors: {none: "There is no entry {id}."}
  transfer:
    input: {id: int}
    sql:
      - insert into entries values (:id, 'out')
      - insert into entries values (0 - :id, 'in')
  write_note:
    input: {tenant: Tenant, text: str}
    sql: insert into notes values (:tenant, :text)
  rename:
    input: {id: int, label: str}
    output: Entry
