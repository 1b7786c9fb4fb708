server: {name: shop}
types:
  Word: {type: str, pattern: ^[a-z]+$}
