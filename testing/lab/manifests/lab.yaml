server:
  name: lab
  version: 1.10
  title: Lab
  instructions: For tests.
  allow: [missing-description]

x-read-only: &read_only
  annotations: {readOnlyHint: true}

types:
  Wait:
    fields:
      label: {type: str, default: ""}
      ms: {type: int, x-rust-type: u32, default: 3600000}
  # Untagged, recursive, and alike until the last key: exponential for a naive check.
  Tangle:
    type: Left | Right
  Left:
    fields: {next: "Tangle?", left: int}
  Right:
    fields: {next: "Tangle?", right: int}

tools:
  add:
    <<: *read_only
    aliases: [sum]
    input:
      b: {type: int, minimum: 0}
      a: {type: int, maximum: 100}
  echo:
    <<: *read_only
    input:
      text: {type: str, default: ""}
      repeat: {type: int, x-rust-type: u32, default: 1}
  fail:
    input:
      how:
        enum: [shown, io, anyhow, panic, late_panic, mapped, boxed]
  fail_blocking:
    blocking: true
  every_block: {}
  measure:
    input:
      value: {type: float, optional: true}
    output:
      value: {type: float, maximum: 10, nullable: true}
  count:
    input:
      to: int
      pause_ms: {type: int, x-rust-type: u32, default: 0}
    output: list[int]
  whoami: {}
  noisy: {}
  absorb:
    input:
      numbers: list[int]?
      unique: {type: "list[any]?", uniqueItems: true}
      anything: any?
      tangle: Tangle?
  bulk:
    <<: *read_only
    blocking: true
    input:
      bytes: {type: int, x-rust-type: u32}
  locate:
    inputSchema:
      type: object
      properties:
        place:
          type: object
          properties: {zone: {type: integer, x-mcp-header: Zone}}
        name: {$ref: "#/$defs/Shout", maxLength: 100}
      $defs:
        Shout: {type: string, pattern: '\p{L}{1,20}!'}
  stuck: {<<: *read_only, input: Wait, blocking: true}
  events:
    <<: *read_only
    output: list[str]

  read: {<<: *read_only, group: slow, input: Wait}
  write: {group: slow, input: Wait}
  block: {group: slow, input: Wait, blocking: true}
  hasty_read: {<<: *read_only, group: slow, input: Wait, timeout: 30ms}
  hasty_block: {<<: *read_only, group: slow, input: Wait, timeout: 30ms, blocking: true}
  hasty_write: {group: slow, input: Wait, timeout: 30ms}
  secret: {}
