server: {name: bench, budget: 40000, upstream: "http://127.0.0.1:1"}
types:
  User:
    fields: {id: int, name: str, team: {type: str, from: team.name}}
tools:
  list_users:
    description: List the users.
    input: {limit: int}
    http: GET /users
    page: link
    output: list[User]
