server:
  name: everyday
  blocking: true
  repair: loose
  ignore_arguments: [toolCallId, folder]
  x-rust-derive: [Default, Eq, Hash, Builder]
  exports: [anthropic]
  allow: [needless-branch]

types:
  NoteId: {type: uuid, x-rust-newtype: true}
  Stars: {type: int, minimum: 1, maximum: 5, default: 3, x-rust-newtype: true, x-rust-type: u8}
  Colour: {enum: [red, green], default: green, x-rust-derive: [All, Ord]}
  Paging:
    fields:
      limit: {type: int, default: 20}
  Page[T]:
    fields: {items: "list[T]", next: "str?"}
  Tree[T]:
    fields: {value: T, children: "list[Tree[T]]?"}
  Pair[A, B]:
    fields: {left: A, right: B}
  Note:
    fields:
      id: NoteId
      text: {type: str, aliases: [body]}
      stars: Stars
      colour: Colour
      owner: {type: "str?", nullable: true}
  Weight:
    fields: {kilos: float}

tools:
  find_notes:
    description: Find notes.
    annotations: {readOnlyHint: true, idempotentHint: true}
    _meta: {team: search}
    aliases: [search]
    extends: [Paging]
    x-rust-flat: true
    input:
      query: {type: str, aliases: [q, words]}
      folder: str?
      archived: bool?
      since: {type: "date?", deprecated: Use query.}
    output: Page[Note]
    examples:
      - {query: crash, since: 2026-01-31}
  echo:
    description: Answer with the arguments.
    deprecated: Use find_notes.
    blocking: false
    annotations: {readOnlyHint: true}
    extends: [Paging]
    input:
      id: uuid?
      at: datetime?
      wait: duration?
      link: url?
      when: date | datetime?
      tree: Tree[NoteId]?
      pair: Pair[Colour, list[Note | Weight]]?
      name: {type: "str?", pattern: '^[\p{L}\p{N} _-]{1,2000}$'}
      wing: {schema: {anyOf: [{not: {}}, {type: string}]}, optional: true}
  last_visit:
    description: Give a text as the time of the last visit, if it is short.
    annotations: {readOnlyHint: true}
    input: {text: str}
    output:
      visits:
        type: list
        items: {type: str, format: date-time, maxLength: 30}
  next_day:
    description: Give the day after.
    input: {day: date}
    output: date
