server: {name: shop}
tools:
  get: {description: One.}
  get: {description: Two.}
