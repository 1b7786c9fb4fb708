types:
  Page:
    fields:
      limit: {type: int, minimum: 1, default: 20}
      cursor: str?
