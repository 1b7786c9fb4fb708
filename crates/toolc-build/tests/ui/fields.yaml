server: {name: shop}
types:
  Order: {fields: {id: str}}
  Maybe: str?
  int: str
  Loop: {extends: [Loop], fields: {}}
tools:
  get:
    description: Get it.
    extends: [Order]
    input:
      id: str
      a: Ordr
      b: list[str?]
      c: str? | int
      d: dict[int, str]
      e: [red, green]
      f: {type: int, default: x}
      g: {type: str, minimum: 1}
      h: {type: str, required: true}
      i: {description: No type.}
      j: {enum: [1.0, beta]}
      k: {enum: [007, 008]}
      l: {type: str, pattern: '(?i)a'}
      m: {type: str, x-rust-type: 'u8 { panic!() }'}
      n: {type: str, description: Red, green or blue}
      o: {type: "list[str]", enum: [a, b]}
      p: {type: "list[int]", x-rust-type: u8}
      q: {type: int, default: 99999999999999999999}
      r: str[]
      s: Union[int, str]
  put:
    description: Put it.
    input: list[str]
