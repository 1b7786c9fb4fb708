server:
  name: calculator

x-pure: &pure
  readOnlyHint: true
  openWorldHint: false

types:
  Operands:
    fields:
      a: float
      b: float

tools:
  add:
    description: Add two numbers.
    annotations: *pure
    input: Operands

  multiply:
    description: Multiply two numbers.
    annotations: *pure
    input: Operands

  divide:
    description: Divide a by b.
    annotations: *pure
    input: Operands

  store:
    description: Remember a number under a name.
    annotations:
      idempotentHint: true
    input:
      name: str
      value: float

  retrieve:
    description: Recall a number that was stored.
    annotations: *pure
    input:
      name: str

  swatch:
    description: Show a colour as an image, with a link to its definition.
    annotations: *pure
    input:
      red: {type: int, x-rust-type: u8}
      green: {type: int, x-rust-type: u8}
      blue: {type: int, x-rust-type: u8}
