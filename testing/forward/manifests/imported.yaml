server:
  name: imported
  title: Traps
  version: "1.10"
  budget: 40000

  upstream:
    url: http://127.0.0.1:1/api/v1
    headers:
      api_key: ${IMPORTED_API_KEY?}
    sendDefaults: true

settings:
  IMPORTED_API_KEY:
    type: str?
    description: The key that the API is called with.
    secret: true

tools:
  actions_update_variable:
    description: One name in three places, and a parameter called body.
    group: actions
    http:
      request: PATCH /orgs/{name}/variables
      query:
        limit: limit
        name: query_name
        body: body
      body:
        fields:
          name: body_name
        required: false
    input:
      name: str
      limit:
        type: int?
        exclusiveMinimum: 0
        description: "Default: 5."
      query_name: str?
      body: str?
      body_name:
        type: str?
        minLength: 2
        maxLength: 4
      level:
        schema:
          type: [string, "null"]
          enum: [low, high, null]
        optional: true
      owner:
        schema:
          anyOf:
            - $ref: "#/types/Pet"
            - type: "null"
        optional: true

  get_orgs_by_name_variables:
    description: No id, odd names, and a body that a GET must not send.
    http:
      request: GET /orgs/{name}/variables
      query:
        filter[id]:
          field: filter_id
          explode: false
        $top: top
        meta:
          style: json
        created:
          style: deepObject
    input:
      name: str
      limit: str?
      filter_id: list[str]?
      top: int?
      meta: dict?
      created: dict?

  put_files_by_path:
    description: A binary body, on a server of its own.
    http:
      request: PUT /files/{+path}
      body:
        type: application/octet-stream
        field: body
      url: http://127.0.0.1:2/uploads
    input:
      path: str
      body:
        type: str
        description: The content, in base64.
        contentEncoding: base64

  delete_file:
    description: A DELETE with a body that is required and may be empty.
    http:
      request: DELETE /files/{+path}
      body: json
    input:
      path: str
      message: str?

  post_files_by_path:
    description: A repeated id, and a multipart file.
    http:
      request: POST /files/{+path}
      body:
        type: multipart
        fields:
          files[0]:
            field: files_0
            style: file
            filename: files_0_filename
        required: false
    input:
      path: str
      files_0:
        type: str?
        description: The content, in base64.
        contentEncoding: base64
      files_0_filename:
        type: str?
        description: The file name of `files_0`.
      note: str?

  post_note:
    description: A JSON string, offered after XML, with no credentials. ${HOME} is only text.
    http:
      request: POST /note
      body:
        type: application/vnd.note+json
        field: body
      credentials: false
    input:
      body: str

  add_pets:
    description: An array of overlapping, recursive branches.
    http:
      request: POST /pets
      body:
        field: body
    input:
      body:
        type: list
        items:
          schema:
            anyOf:
              - $ref: "#/types/Pet"
              - $ref: "#/types/Cat"

types:
  Cat:
    schema:
      type: object
      required: [kind]
      properties:
        kind:
          type: string
        friends:
          type: array
          items:
            $ref: "#/types/Pet"
        lives:
          type: integer

  Pet:
    schema:
      type: object
      required: [kind]
      properties:
        kind:
          type: string
        friends:
          type: array
          items:
            $ref: "#/types/Pet"
