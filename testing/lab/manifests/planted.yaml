server:
  name: planted
  blocking: true
x-read: &read
  description: It has a fault.
  annotations: {readOnlyHint: true}
tools:
  initial:
    <<: *read
    input:
      name: str
      count: {type: int, minimum: 0}
      tags: list[str]?
  score:
    <<: *read
    input:
      marks: {type: list, items: {type: int, minimum: 0, maximum: 60}, maxItems: 2}
      note: str?
    output:
      total: {type: int, maximum: 100}
  lookup:
    <<: *read
    input:
      key: {type: str, pattern: '^[A-Z]{3}-[0-9]+$'}
      mode: {type: "str?", enum: [fast, slow], nullable: true}
    examples: [{key: ABC-1}]
  sound:
    <<: *read
    input: {text: str}
  wipe:
    description: It has a fault, and writes.
    confirm: Wipe?
