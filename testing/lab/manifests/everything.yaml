# The rest of what the official conformance runner asks for by name.
server:
  name: everything
  logging: true
  allow: [missing-description]

types:
  Name: {fields: {name: str}}
  Color: {fields: {color: str}}
  Consent: {fields: {ok: bool}}
  Deletion: {fields: {confirm: bool}}
  Setting: {fields: {context: str}}
  Account:
    fields:
      username: {type: str, description: User's response}
      email: {type: str, description: User's email address}
  Defaults:
    fields:
      name: {type: str, default: John Doe}
      age: {type: int, default: 30}
      score: {type: float, default: 95.5}
      status: {enum: [active, inactive, pending], default: active}
      verified: {type: bool, default: true}
  Option: {enum: [option1, option2, option3], x-rust-name: Choice}
  Choices:
    fields:
      untitledSingle: Option
      titledSingle:
        schema: {type: string, oneOf: [{const: value1, title: First}, {const: value2, title: Second}]}
      legacyEnum:
        schema: {type: string, enum: [opt1, opt2], enumNames: [One, Two]}
      untitledMulti: list[Option]
      titledMulti:
        schema: {type: array, items: {anyOf: [{const: value1, title: First}, {const: value2, title: Second}]}}

questions: [Name, Color, Consent, Deletion, Setting, Account, Defaults, Choices]

tools:
  test_sampling: {description: Ask the model., input: {prompt: str}}
  test_elicitation: {description: Ask for an account., input: {message: str}}
  test_elicitation_sep1034_defaults: {description: Ask with defaults.}
  test_elicitation_sep1330_enums: {description: Ask with each kind of choice.}
  test_missing_capability: {description: Ask the model.}
  test_input_required_result_elicitation: {description: Ask for a name.}
  test_input_required_result_sampling: {description: Ask the model.}
  test_input_required_result_list_roots: {description: Ask for the roots.}
  test_input_required_result_request_state: {description: Ask for consent.}
  test_input_required_result_multiple_inputs: {description: Ask three things at once.}
  test_input_required_result_multi_round: {description: Ask one thing after another.}
  test_input_required_result_tampered_state: {description: Ask for consent.}
  test_input_required_result_capabilities: {description: Ask whatever the client can answer.}
  test_tool_with_logging: {description: Log three messages.}
  test_trigger_tool_change: {description: Say that the tools have changed.}
  test_trigger_prompt_change: {description: Say that the prompts have changed.}
  greet: {description: Greet someone., input: {name: str}}
  slow_compute: {description: Take a while., task: optional, input: {seconds: float, label: "str?"}}
  failing_job: {description: Fail after a while., task: required}
  protocol_error_job: {description: Panic., task: optional}
  confirm_delete: {description: Work and then ask., task: optional, input: {filename: "str?"}}
  multi_input: {description: Work and then ask two things., task: optional}
  test_tool_with_task: {description: Ask and then work., task: required}

  # The runner asks for none of these.
  pay:
    description: Send the user to a page.
  erase:
    description: Erase whatever is named.
    confirm: "Erase {{{what}}} {times} times, by {who}?"
    input:
      what: any
      times: {type: int, default: 2}
      who: str?
  touch:
    description: Say that a resource has changed.
    input: {uri: str, times: {type: int, default: 1}}

resources:
  static_text: {uri: "test://static-text", description: A text., file: note.txt}
  static_binary: {uri: "test://static-binary", description: An image., mimeType: image/png}
  watched: {uri: "test://watched-resource", description: A text to subscribe to., text: Watched.}
  data:
    uri: test://template/{id}/data
    description: The data of one thing.
    list: true
    input:
      id: {type: int, minimum: 1, complete: true}
    output: {id: int, templateTest: bool, data: str}
  file:
    uri: test://files/{folder}/{+path}
    description: Says what its variables were.
    input: {folder: str, path: str}

prompts:
  test_simple_prompt: {description: A fixed prompt., text: This is a simple prompt for testing.}
  test_prompt_with_arguments:
    description: A prompt with arguments.
    input:
      arg1: {type: str, complete: true}
      arg2: str
      tone: {enum: [formal, friendly, warm], default: warm}
    text: "Prompt with arguments: arg1='{arg1}', arg2='{arg2}', in a {tone} tone"
  test_prompt_with_embedded_resource: {description: A prompt with a resource., input: {resourceUri: str}}
  test_prompt_with_image: {description: A prompt with an image.}
  test_input_required_result_prompt: {description: A prompt that asks.}
