server:
  name: desk
  exports: [anthropic, anthropic-strict, openai, openai-strict, gemini]
types:
  Verdict:
    fields:
      score: {type: int, x-rust-type: u8}
      address: {type: str, x-rust-type: std::net::Ipv4Addr}
  Mood: {fields: {word: str}}
answers: [Verdict, Mood]
tools:
  note:
    description: Write a note down, under the caller's name.
    input: {text: str, urgent: "bool?"}
  notes:
    description: Read the notes.
    annotations: {readOnlyHint: true}
