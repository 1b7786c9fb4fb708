server:
  name: desk
  repair: loose
  exports: [anthropic, openai-strict]
  impliedScopes:
    admin: [write]
    write: read

settings:
  DESK_REGION: {type: str, pattern: '^[a-z]+$', description: Where the desk is.}
  DESK_KEY: {type: str, minLength: 8, secret: true, description: The desk's key.}
  DESK_SEATS: {type: int, minimum: 1, default: 4}
  DESK_TAGS: list[str]?
  DESK_OPEN: {type: bool, default: false}

types:
  Tenant: {type: str, maxLength: 8, from: caller.claims.org.tenant}
  Scoped:
    fields:
      tenant: {type: Tenant, aliases: [org]}
  Open:
    extends: [Scoped]
    x-rust-flat: true
    fields: {note: "str?"}
    additionalProperties: true

tools:
  closed:
    description: Show the arguments.
    annotations: {readOnlyHint: true}
    extends: [Scoped]
    input:
      note: {type: "str?", aliases: [memo]}
      count: int?
      who: {type: str, from: caller.subject}
      region: {type: str, maxLength: 6, from: settings.DESK_REGION}
      level: {type: "int?", from: "caller.claims.https://desk.example/level"}
  open: {description: Show the arguments., annotations: {readOnlyHint: true}, input: Open}
  confirmed:
    description: Show the arguments after a yes.
    confirm: Go on for {tenant}?
    input: {tenant: Tenant, note: "str?"}
  settings: {description: Show the settings., annotations: {readOnlyHint: true}}
  promote: {description: For some roles., roles: [owners, admins]}
  read: {description: Needs a scope., annotations: {readOnlyHint: true}, scopes: [read]}
  purge: {description: Needs another., scopes: [purge]}

resources:
  ticket: {uri: "desk://tickets/{id}", description: A ticket., input: {id: int, tenant: Tenant}}
  payroll: {uri: "desk://payroll", description: For some roles., roles: owners, text: Private.}

prompts:
  triage:
    description: Triage.
    input: {tenant: Tenant, topic: {enum: [bugs, bills]}}
    text: Triage the {topic} of {tenant}.
