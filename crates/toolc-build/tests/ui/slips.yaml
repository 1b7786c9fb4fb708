server: {name: shop}
types:
  Once: {fields: {kind: {const: once}, at: str}}
  Weekly: {fields: {kind: {const: once}, day: str}}
tools:
  get:
    description: Get it.
    input:
      when: Once | Weekly
      digits: {type: str, pattern: "/^[0-9]+$/"}
      word: {type: str, pattern: "\bfoo"}
      path: {type: str, pattern: "/api/", format: path}
      mail: {type: str, format: emial}
      note?: str
