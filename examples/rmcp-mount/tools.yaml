server:
  name: text

tools:
  repeat:
    description: Repeat a text.
    input:
      text: str
      times: {type: int, x-rust-type: usize, maximum: 10}
