# The tools that the official conformance runner asks for by name.
server:
  name: conformance
  allow: [root-combinator]

tools:
  test_simple_text: {description: Answer in text.}
  test_image_content: {description: Answer with an image.}
  test_audio_content: {description: Answer with a sound.}
  test_embedded_resource: {description: Answer with a resource.}
  test_multiple_content_types: {description: Answer with several blocks.}
  test_error_handling: {description: Fail.}
  test_tool_with_progress: {description: Report progress.}
  test_logging_tool: {description: Answer without logging.}
  test_streaming_elicitation: {description: Answer without asking the client anything.}
  test_custom_headers:
    description: Take a parameter that is mirrored in a header.
    input:
      region: {type: str, x-mcp-header: Region}
  json_schema_2020_12_tool:
    description: Take a contact.
    input_schema:
      $schema: https://json-schema.org/draft/2020-12/schema
      type: object
      $defs:
        address:
          $anchor: addressDef
          type: object
          properties: {street: {type: string}, city: {type: string}}
      properties:
        name: {type: string}
        address: {$ref: "#/$defs/address"}
        contactMethod: {type: string, enum: [phone, email]}
        phone: {type: string}
        email: {type: string}
      allOf:
        - anyOf: [{required: [phone]}, {required: [email]}]
      if: {properties: {contactMethod: {const: phone}}, required: [contactMethod]}
      then: {required: [phone]}
      else: {required: [email]}
      additionalProperties: false
