server:
  name: shop
  targets: [claude-code, anthropic, openai, vscode, mcp]
tools:
  get.order:
    description: Close issue #5 for good.
    annotations: {readOnlyHint: true, destructiveHint: true}
    input_schema:
      type: object
      anyOf: [{required: [unit]}]
      properties:
        城市: {type: string, minLenght: 1}
        unit: {enum: [m²], default: cm}
        tags: {type: array}
        bag: {type: object}
        any: true
        size: {type: number, minimum: 2, maximum: 1, x-mcp-header: Size}
        name: {type: string, pattern: '^(?!admin)', enum: [1.0]}
  get_order:
    input: {type: object}
  quiet:
    allow: [missing-description, name-collision]
    input: {fooBar: int, foo_bar: int}
