server:
  name: billing
  budget: 40000
  warn: [all, unguarded-tool, unbounded-list]
  database:
    url: ${DATABASE_URL}
    # The policies in schema.sql read this, so no statement has to remember the tenant.
    set: {app.tenant: caller.claims.tenant}

settings:
  DATABASE_URL: {type: str, description: "PostgreSQL's address, as the user `app`.", secret: true}

x-read: &read
  annotations: {readOnlyHint: true}
x-add: &add
  annotations: {destructiveHint: false}

types:
  Number: {type: str, minLength: 1, maxLength: 30, description: "An invoice's number, such as INV-1."}
  Status: {enum: [open, paid, void]}
  Customer:
    fields: {id: int, name: str, email: str}
  Invoice:
    fields: {number: str, customer: int, total: decimal, credited: decimal, status: Status, due_on: date, paid_at: "datetime?"}
  CreditNote:
    fields: {id: int, invoice: str, amount: decimal, reason: str, issued_by: str}

tools:
  find_customers:
    <<: *read
    description: Find customers by a part of their name.
    input: {name: {type: str, default: ""}}
    sql: select * from customers where strpos(lower(name), lower(:name)) > 0
    page: {by: id}
    output: list[Customer]
  add_customer:
    <<: *add
    description: Add a customer.
    input: {name: {type: str, minLength: 1}, email: email}
    sql: insert into customers (name, email) values (:name, :email) returning *
    output: Customer
    errors: {one_email: "A customer has the address {email} already."}

  list_invoices:
    <<: *read
    description: List invoices, the earliest due first.
    input: {customer: "int?", status: "Status?"}
    sql: |
      select * from invoices
      where (:customer is null or customer = :customer) and (:status is null or status = :status)
    page: {by: [due_on, number]}
    output: list[Invoice]
  get_invoice:
    <<: *read
    description: Get one invoice.
    input: {number: Number}
    sql: select * from invoices where number = :number
    output: Invoice
    errors: {none: "There is no invoice {number}."}
  amount_overdue:
    <<: *read
    description: Add up what is still owed on the open invoices that were due before a day.
    input: {day: date}
    sql: select coalesce(sum(total - credited), 0) from invoices where status = 'open' and due_on < :day
    output: decimal
  create_invoice:
    <<: *add
    description: Bill a customer.
    input: {number: Number, customer: int, total: decimal, due_on: date}
    sql: insert into invoices (number, customer, total, due_on) values (:number, :customer, :total, :due_on) returning *
    output: Invoice
    errors:
      one_number: "There is an invoice {number} already."
      known_customer: "There is no customer {customer}. See find_customers."
      positive_total: The total must be more than 0.
  record_payment:
    <<: *add
    description: Record that an open invoice has been paid.
    input: {number: Number}
    sql: update invoices set status = 'paid', paid_at = now() where number = :number and status = 'open' returning *
    output: Invoice
    errors: {none: "There is no open invoice {number}."}
  void_invoice:
    description: Cancel an open invoice.
    confirm: "Void invoice {number}? This cannot be undone."
    input: {number: Number}
    sql: update invoices set status = 'void' where number = :number and status = 'open' returning *
    output: Invoice
    errors: {none: "There is no open invoice {number}."}

  list_credit_notes:
    <<: *read
    description: List the credit notes of an invoice.
    input: {number: Number}
    sql: select * from credit_notes where invoice = :number order by id
    output: list[CreditNote]
  issue_credit_note:
    description: Give a part or all of an invoice back to its customer.
    confirm: "Credit {amount} on invoice {number}?"
    input:
      number: Number
      amount: decimal
      reason: {type: str, minLength: 1}
      issuer: {type: str, from: caller.subject}
    sql:
      - update invoices set credited = credited + :amount where number = :number
      - insert into credit_notes (invoice, amount, reason, issued_by) values (:number, :amount, :reason, :issuer) returning *
    output: CreditNote
    errors:
      known_invoice: "There is no invoice {number}."
      within_total: "That is more than is left of invoice {number}."
      positive_amount: The amount must be more than 0.
