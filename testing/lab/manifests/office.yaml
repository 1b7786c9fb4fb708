server:
  name: office
tools:
  shred:
    description: Shred pages.
    input: {pages: int, clerk: {type: str, from: caller.subject}}
    confirm: Shred {pages} pages?
  hire:
    description: Hire a clerk.
    roles: [manager]
resources:
  rules: {uri: "office://rules", description: The rules., text: Shred nothing.}
