server:
  name: billing
  database: billing.db
  upstream: https://billing.example.com
  warn: [unbounded-list]
tools:
  forgets_tenant:
    description: It would reach every tenant's rows.
    annotations: {readOnlyHint: true}
    input: {tenant: {type: str, from: caller.claims.tenant}}
    sql: select number from invoices
    output: list[str]
  invite:
    description: Its format checks nothing.
    input: {to: {type: str, format: email}}
  search:
    description: Its default is not sent.
    input: {limit: {type: int, default: 10}}
    http: GET /invoices
    errors: {404: "There is no {thing}."}
