server:
  name: text

tools:
  repeat:
    description: Repeat a text.
    input:
      text: str
      times: {type: int, x-rust-type: usize, maximum: 10}

resources:
  letter:
    uri: text://letters/{place}
    description: A letter of the alphabet.
    input:
      place: {type: int, x-rust-type: u8, minimum: 1, maximum: 26}
