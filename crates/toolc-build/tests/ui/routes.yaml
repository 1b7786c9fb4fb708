server:
  name: s
  upstream:
    url: api.example.com
    headers: {X-Key: "token $KEY", X-Other: "${KEY}"}
tools:
  whole: {description: Gets., http: "GET https://example.com/a"}
  climbs: {description: Gets., http: "GET /a/../b"}
  misspelt: {description: Gets., input: {id: str}, http: "GET /a/{di}"}
  optional: {description: Gets., input: {id: "str?"}, http: "GET /a/{id}"}
  headers:
    description: Gets.
    input: {a: str, b: str}
    http: {request: GET /a, headers: {Host: a, X-Other: b}}
  styled:
    description: Gets.
    input: {a: str}
    http: {request: GET /a, query: {a: {style: matrix}}}
  nowhere:
    description: Puts.
    input: {a: int, b: str}
    http: {request: PUT /a, body: {type: text, field: a}}
