kind: source
name: db
type: postgres
host: 127.0.0.1
port: ${PGPORT}
database: postgres
user: postgres
password: postgres
---
kind: tool
name: get_user
type: postgres-sql
source: db
description: Get a user.
parameters:
  - {name: id, type: integer, description: The user's id.}
statement: select id, name from users where id = $1
