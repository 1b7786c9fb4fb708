types:
  Thing:
    fields:
      id: int
      owner: {fields: {login: str}, optional: true}
