server:
  name: bench

resources:
  user:
    uri: bench://users/{id}
    description: One user.
    input:
      id: {type: int, minimum: 1}

prompts:
  greeting:
    description: Ask for a greeting.
    input: {name: str}
