server: {name: shop}
types:
  Either: {oneOf: [A, B]}
  Priority: {enum: [low, high]}
tools:
  get:
    description: Get it.
    readOnlyHint: true
    extends: Page
    input:
      a: {type: int, min: 1}
      b: {type:str}
      c: Vec<String>
      d: u32
      e: {type: Priority, default: hihg}
  put:
    description: Put it.
    input:
      - a: str
  set:
    description: Set it.
    input:
      a:str
