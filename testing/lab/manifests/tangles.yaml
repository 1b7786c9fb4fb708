server: {name: tangles, allow: [missing-description]}
types:
  Link:
    schema:
      $ref: "#/$defs/Step"
      $defs:
        Base: {type: object, properties: {next: {$ref: "#/$defs/Step"}}}
        Step:
          allOf:
            - $ref: "#/$defs/Base"
            - {type: object, properties: {next: {$ref: "#/$defs/Step"}, count: {type: integer}}}
  Cat: {fields: {name: str, lives: "int?"}}
  Dog: {fields: {name: str, breed: str}}
  Cats: {fields: {data: "list[Cat]"}}
  Dogs: {fields: {data: "list[Dog]"}}
  Kennel: {fields: {bare: "list[Cat] | list[Dog]", wrapped: Cats | Dogs}}
tools:
  walk: {input: {link: Link}}
