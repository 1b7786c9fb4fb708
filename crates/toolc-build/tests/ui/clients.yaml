server: {name: clients, targets: [claude-code, openai]}
types:
  Region: {type: str, x-mcp-header: Region}
  Room: {schema: {$ref: "#/$defs/room", $defs: {room: {type: object, properties: {}}}}}
tools:
  patterns:
    description: Patterns.
    input:
      link: {type: str, pattern: '^ftp\://\p{Greek}'}
      word: {type: str, pattern: '^[[:alpha:]]+$'}
      short: {type: str, pattern: '^[a-z]{,3}$'}
      bracket: {type: str, pattern: '^[a-z[\]]+$'}
  headers:
    description: Headers.
    execution: {taskSupport: required}
    input:
      from: Region
      to: Region
      others: list[Region]
      maybe: {type: str, nullable: true, x-mcp-header: Maybe}
      untyped: {type: any, x-mcp-header: Untyped}
      bad: {type: str, x-mcp-header: "a b"}
  idioms:
    description: Idioms.
    icons: [{src: "data:,", sizes: 48x48}]
    input_schema:
      type: object
      properties:
        offset: {type: integer, format: uint64}
        wing: {anyOf: [{not: {}}, {type: string}]}
        shape:
          oneOf: [{required: [radius]}, {required: [side]}]
          discriminator: {propertyName: kind}
    output: Room
  outputs:
    description: Outputs.
    output_schema:
      $id: "urn:demo:result"
      type: object
      properties:
        host: {type: string, pattern: '^[\w-.]+$'}
        value: true
        room: {id: Room}
        state: {enum: [open, null], nullable: true}
        range: {type: array, prefixItems: [{type: integer}], items: false}
        price: {type: number, multipleOf: 0.01}
  stamped:
    description: Stamped.
    output_schema: {$schema: "http://json-schema.org/draft-07/schema#", $id: "urn:demo:result", type: object}
