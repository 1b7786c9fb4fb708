# Every key of a server and a tool, and each kind of result.
server:
  name: desk
  version: 2.1.0
  title: Desk
  instructions: Look before you write.
  timeout: 30s
tools:
  greet:
    description: Greet someone.
    aliases: [hello]
    annotations: {readOnlyHint: true}
    input:
      name: {type: str, minLength: 1, description: Who to greet.}
      times: {type: int, default: 1, maximum: 3}
  count:
    description: Count the letters.
    group: text
    blocking: true
    timeout: 5s
    input: {word: str}
    output: int
  split:
    description: Split a word.
    group: text
    x-rust-name: halve
    input: {word: str}
    output: {head: str, tail: "str?"}
