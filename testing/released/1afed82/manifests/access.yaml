# Scopes, a confirmation and a question.
server: {name: guarded}
types:
  Reason: {fields: {text: str, is_final: {type: bool, default: true}}}
questions: [Reason]
tools:
  delete:
    description: Delete a key.
    scopes: [keys:write]
    confirm: Delete {key} from {place}?
    input: {key: str, place: {type: str, default: here}}
