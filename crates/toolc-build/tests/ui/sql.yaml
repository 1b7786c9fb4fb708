server:
  name: billing
  database:
    url: ${DATABASE_URL}
    set: {app.tenant: settings.TENANT}
tools:
  misspelt:
    description: Its parameter is no field.
    input: {number: str}
    sql: delete from invoices where number = :numbr
  paged_write:
    description: Each page would delete.
    sql: delete from invoices returning id
    page: {by: id}
    output: list[int]
