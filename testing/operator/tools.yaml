server:
  name: ops
  rate: 1000000/h
  upstream:
    url: ${OPS_API}
    headers:
      Authorization: Bearer ${OPS_API_KEY}

x-read: &read
  annotations: {readOnlyHint: true}

types:
  Password: {type: str, minLength: 8, secret: true}

tools:
  echo: {<<: *read, description: Repeat a text., input: {text: str}, aliases: [say]}
  fail:
    <<: *read
    description: Fail in one of several ways.
    input:
      how: {enum: [shown, masked, panic, output]}
      text: {type: str, default: ""}
    output: float
  sleep: {<<: *read, description: Wait., input: {ms: int}}
  hurry: {<<: *read, description: Outlast the timeout., timeout: 20ms}
  vetoed: {<<: *read, description: A hook refuses this.}
  unseen: {<<: *read, description: A filter hides this.}
  audit: {<<: *read, description: Needs a scope., scopes: [audit]}
  erase: {description: Needs a yes., confirm: "Erase?"}
  job: {<<: *read, description: A task., task: optional, input: {ms: int}}
  once: {<<: *read, description: One call an hour., rate: 1/h}
  quick: {<<: *read, description: One call a second., rate: 1/s}
  shred: {description: Two confirmed calls an hour., confirm: "Shred?", rate: 2/h}
  rationed_job: {<<: *read, description: One task an hour., task: optional, rate: 1/h}
  fetch: {description: Call the API., http: GET /thing}
  log_in:
    description: Takes secrets.
    input:
      user: str
      password: {type: Password, aliases: [pass]}
      codes: {type: "list[Password]?"}
      device:
        optional: true
        fields:
          name: str
          pin: {type: int, nullable: true, secret: true}

resources:
  note: {uri: "note://{id}", description: A note., input: {id: int}}
  share: {uri: "share://{key}", description: A note behind a secret link., input: {key: Password}}

prompts:
  greet: {description: Greet., input: {name: str}, text: "Greet {name}."}
