server: {name: shop}
tools:
  get:
    input:
      tags: {type: list[str]}
