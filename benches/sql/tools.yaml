server:
  name: bench
  database: ${DATABASE_URL}
types:
  User:
    fields: {id: int, name: str}
tools:
  get_user:
    description: Get a user.
    annotations: {readOnlyHint: true}
    input: {id: int}
    sql: select id, name from users where id = :id
    output: User
  get_user_by_hand:
    description: Get a user, with a handler.
    input: {id: int}
    output: User
