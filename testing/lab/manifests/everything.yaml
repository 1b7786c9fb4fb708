# The rest of what the official conformance runner asks for by name.
server:
  name: everything
  allow: [missing-description]

types:
  Name: {fields: {name: str}}
  Color: {fields: {color: str}}
  Consent: {fields: {ok: bool}}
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

questions: [Name, Color, Consent, Account, Defaults, Choices]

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
