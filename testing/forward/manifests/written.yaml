server:
  name: written
  upstream: {url: "http://127.0.0.1:1/v1", sendDefaults: false}
  allow: [missing-description]
types:
  Any: "str | int | float | bool | null | list[any] | dict"
tools:
  get_thing:
    description: Get one thing.
    input: {id: str, count: "int?", page: {type: int, default: 1}, tags: "list[str]?"}
    http: GET /things/{id}
  edit_thing:
    description: Edit a thing.
    input:
      id: int
      name: {type: str, optional: true, nullable: true}
      size: {type: int, default: 3}
    http: PATCH /things/{id}
  delete_thing:
    description: Delete a thing.
    pinned: true
    confirm: Delete {id}?
    input: {id: int}
    http: DELETE /things/{id}
  compare:
    input: {base: str, head: str, file: str}
    http: GET /compare/{base}...{head}/{+file}?fixed=1
  styles:
    input: {simple: Any, label: Any, matrix: Any, csv: "Any?", spaces: "Any?", pipes: "Any?", deep: "Any?", json: "Any?",
            reserved: "Any?", spread: "Any?", trace: "Any?", session: "Any?", tabs: "Any?", raw: "Any?"}
    http:
      request: GET /{simple}/{label}/{matrix}
      path: {label: {style: label}, matrix: {style: matrix, explode: true}}
      query:
        csv: {explode: false}
        spaces: {style: spaceDelimited}
        pipes: {style: pipeDelimited}
        tabs: {style: tabDelimited}
        deep: {style: deepObject}
        $json: {field: json, style: json}
        reserved: {allowReserved: true}
      headers: {X-Trace: trace, X-Version: {value: "2"}}
      cookies: {session: session, raw: {style: cookie}}
  form:
    input: {name: str, card: "dict?"}
    http: {request: POST /form, body: {type: form, style: deepObject}}
  upload:
    input: {file: str, filename: str, meta: dict, note: str}
    http:
      request: POST /upload
      body: {type: multipart, fields: {attachment: {field: file, style: file, filename: filename}}}
  text:
    input: {text: str}
    http: {request: PUT /text, body: {type: text/markdown, field: text}}
  binary:
    input: {data: str}
    http: {request: PUT /binary, body: {type: binary, field: data}}
  open_query:
    input_schema: {type: object, properties: {size: {type: integer, maximum: 9}}, additionalProperties: true}
    http: GET /open?hidden=no&limit={size}
  open_body:
    input_schema: {type: object, properties: {size: {type: integer, maximum: 9}}, additionalProperties: true}
    http: {request: POST /open, body: {fields: {hidden: {value: "no"}, limit: size}}}
  list_things:
    description: List the things.
    http: GET /things
    output: list[Thing]
  replace_thing:
    input: {id: int}
    http: PUT /things/{id}
    output: Thing
  slow_write:
    timeout: 300ms
    http: POST /slow
  rename:
    description: A handler that uses the upstream.
    input: {id: str}
  owner_of:
    description: A handler that reads a generated type.
    output: Thing
include: [things.yaml]
