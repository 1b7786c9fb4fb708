server:
  name: wrong
  database: ${DATABASE_URL}
  allow: [missing-description]
tools:
  misspelt:
    sql: select "lable" as label from entries
    output: list[str]
  unfilled:
    sql: select id from entries
    output: {id: int, label: str}
  mistyped:
    input: {day: bool}
    sql: select data from things where day = :day
    output: {data: int}
  writing:
    annotations: {readOnlyHint: true}
    sql: with gone as (select 1) delete from entries returning id
    output: list[int]
  misworded:
    sql: delete from entries
    errors: {chek: That breaks a rule.}
