server: {name: shop}
tools:
  fields_as_schema:
    description: A field map under input_schema.
    input_schema:
      city: str
  schema_as_fields:
    description: JSON Schema under input.
    input:
      type: object
      properties:
        city: {type: string}
  plain:
    description: Slips in plain JSON Schema.
    input_schema:
      type: object
      properties:
        a: {type: str}
        b: {type: [string, null]}
        c:
          $ref: #/$defs/C
        d: {$ref: "#/$defs/Adress"}
        e: {$ref: "https://example.com/e.json"}
        f: string
        g: {type: array, items: [{type: string}]}
        h: {$ref: "#/$defs/Loop"}
      $defs:
        Address: {type: string}
        Loop: {allOf: [{$ref: "#/$defs/Loop"}]}
