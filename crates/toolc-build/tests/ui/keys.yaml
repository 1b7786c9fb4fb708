server:
  name: shop
  timeout: 30
  repair: no
  targets: [claude]
tool: {}
tools:
  get:
    descripton: Get it.
    blocking: "true"
    annotations: {readonly_hint: true}
    aliases: [put]
    allow: [missing-descriptions]
  put:
    description: [a, b]
    input: {}
    input_schema: {type: object}
    inputSchema: {type: object}
