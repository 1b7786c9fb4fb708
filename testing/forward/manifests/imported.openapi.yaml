# The traps of OpenAPI 3.0. `toolc import` must make imported.yaml of this.
openapi: 3.0.3
info: {title: Traps, version: "1.10"}
servers:
  - url: http://{host}:1/api/v1/
    variables: {host: {default: 127.0.0.1}}
security: [{key: []}]
paths:
  /orgs/{name}/variables:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
      - {name: limit, in: query, schema: {type: string}}
    patch:
      operationId: actions/update-variable
      summary: One name in three places, and a parameter called body.
      tags: [Actions]
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 0, exclusiveMinimum: true, default: 5}}
        - {name: name, in: query, schema: {type: string}}
        - {name: body, in: query, schema: {type: string}}
        - {name: api_key, in: header, schema: {type: string}}
        - {name: Content-Type, in: header, schema: {type: string}}
      requestBody: {$ref: "#/components/requestBodies/Variable"}
    get:
      summary: No id, odd names, and a body that a GET must not send.
      parameters:
        - {name: "filter[id]", in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: $top, in: query, schema: {type: integer}}
        - {name: meta, in: query, content: {application/json: {schema: {type: object}}}}
        - {name: created, in: query, style: deepObject, schema: {type: object}}
      requestBody:
        content: {application/x-www-form-urlencoded: {schema: {type: object, properties: {}}}}
  /files/{path}:
    parameters:
      - {name: path, in: path, required: true, x-multi-segment: true, schema: {type: string}}
    put:
      operationId: putFile
      summary: A binary body, on a server of its own.
      servers: [{url: "http://127.0.0.1:2/uploads"}]
      requestBody:
        required: true
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
    delete:
      operationId: deleteFile
      summary: A DELETE with a body that is required and may be empty.
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {message: {type: string}}}}}
    post:
      operationId: putFile
      summary: A repeated id, and a multipart file.
      requestBody:
        content:
          multipart/form-data:
            schema: {type: object, properties: {"files[0]": {type: string, format: binary}, note: {type: string}}}
  /note:
    post:
      operationId: postNote
      summary: A JSON string, offered after XML, with no credentials. ${HOME} is only text.
      security: []
      requestBody:
        required: true
        content:
          application/xml: {schema: {type: string}}
          application/vnd.note+json: {schema: {type: string}}
  /pets:
    post:
      operationId: addPets
      summary: An array of overlapping, recursive branches.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: array
              items:
                oneOf: [{$ref: "#/components/schemas/Pet"}, {$ref: "#/components/schemas/Cat"}]
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: api_key}
  requestBodies:
    Variable:
      content:
        application/json:
          schema:
            allOf:
              - type: object
                required: [id, name]
                properties:
                  id: {type: integer, readOnly: true}
                  name: {type: string, minLength: 2}
              - type: object
                properties:
                  name: {maxLength: 4}
                  level: {type: string, enum: [low, high], nullable: true}
                  owner: {anyOf: [{$ref: "#/components/schemas/Pet"}, {nullable: true}]}
  schemas:
    Pet:
      type: object
      required: [id, kind]
      properties:
        id: {type: integer, readOnly: true}
        kind: {type: string}
        friends: {type: array, items: {$ref: "#/components/schemas/Pet", maxLength: 0}}
    Cat:
      allOf:
        - $ref: "#/components/schemas/Pet"
        - {type: object, properties: {lives: {type: integer}}}
