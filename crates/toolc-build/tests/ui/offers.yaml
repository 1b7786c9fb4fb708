server: {name: desk}
tools:
  rebuild:
    description: Rebuild the index.
    task: always
    _meta: {ui: {resourceUri: "ui://missing"}}
resources:
  by_name: {uri: "desk://users/{name}", description: A user., input: {name: str}}
  by_id: {uri: "desk://users/u{id}", description: A user., input: {id: int}}
  unknown: {uri: "desk://a/{nope}", description: No such field.}
  query: {uri: "desk://b{?q}", description: An operator., input: {q: str}}
  absent: {uri: "desk://c", description: No such file., file: absent.md}
  bare: {uri: policy, description: No scheme., text: Hello.}
prompts:
  typo: {description: A slip., input: {name: str}, text: "Greet {nmae}."}
  nested: {description: An object., input: {who: {fields: {name: str}}}}
