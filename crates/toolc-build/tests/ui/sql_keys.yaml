server:
  name: billing
  database: {url: "${DATABASE_URL}", connections: 0, set: {app.tenant: tenant}}
tools:
  own_transaction:
    description: It would end toolc's transaction.
    sql: [begin, delete from invoices, commit]
  unclosed:
    description: Its string never ends.
    sql: select 'open from invoices
  positional:
    description: It numbers a parameter.
    sql: delete from invoices where id = $1
  keyless:
    description: Its pages have no key.
    sql: select id from invoices
    page: true
    output: list[int]
  missing_file:
    description: Its file is not there.
    sql: nowhere.sql
