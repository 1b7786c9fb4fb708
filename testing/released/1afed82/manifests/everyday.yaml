server:
  name: everyday
  repair: loose
  ignore_arguments: [toolCallId]
  x-rust-derive: [Default, Eq, Builder, All]
types:
  IssueId: {type: uuid, x-rust-newtype: true}
  Page[T]:
    fields: {items: "list[T]", next: "str?"}
tools:
  search:
    description: Search the issues.
    deprecated: Use find.
    input:
      query: {type: str, aliases: [q]}
      since: date?
      order: {enum: [newest, oldest], default: newest}
    output: Page[IssueId]
    examples: [{query: crash}]
