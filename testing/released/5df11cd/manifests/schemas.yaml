# Plain JSON Schema: each kind of rule, and what needs `full-schema`.
server: {name: rules}
tools:
  check:
    description: Check a record.
    inputSchema:
      type: object
      properties:
        code: {type: string, pattern: '^[A-Z]\d$', maxLength: 2}
        step: {type: number, multipleOf: 0.5, minimum: 0, exclusiveMaximum: 10}
        level: {enum: [1, two, null]}
        tags: {type: array, items: {type: string}, minItems: 1, maxItems: 3, uniqueItems: true}
        point: {type: array, prefixItems: [{type: number}, {type: string}], minItems: 2, items: false}
        row: {type: array, prefixItems: [{type: string}], items: {type: integer}}
        labels:
          type: object
          properties: {name: {type: string}}
          patternProperties: {'^x-': {type: integer}}
          additionalProperties: {type: integer}
          propertyNames: {minLength: 1}
          minProperties: 1
          maxProperties: 9
        merged:
          allOf:
            - {type: object, properties: {a: {type: integer}}, required: [a]}
            - {properties: {b: {type: string}}}
        either: {oneOf: [{type: integer}, {type: array, items: {type: integer}}]}
        other: {type: string, not: {const: root}}
      dependentRequired: {step: [code]}
