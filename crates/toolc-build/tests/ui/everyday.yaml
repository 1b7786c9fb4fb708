server:
  name: everyday
  repair: lax
  x-rust-derive: [Clone]
types:
  Page[T]:
    fields: {items: "list[T]"}
  Pair[A, A]: str
  Nest[T]:
    fields: {inner: "Nest[list[T]]?"}
  Unused[T]:
    fields: {value: Tt}
  Name: {type: str, aliases: [title]}
tools:
  find:
    description: Find.
    deprecated: yes
    examples: {page: 1}
    input:
      bare: Page
      two: Page[int, str]
      nest: Nest[int]
      query: {type: str, aliases: [two]}
      kind: {const: a, aliases: [type]}
      day: {type: date, default: 2026-02-30}
      time: timestamp
