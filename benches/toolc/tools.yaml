server:
  name: bench

types:
  Address:
    fields:
      street: {type: str, minLength: 1, maxLength: 100}
      city: str
      postcode: {type: str, pattern: '^[0-9]{5}$'}
      country: {type: str, pattern: '^[A-Z]{2}$'}
  Customer:
    fields:
      name: {type: str, minLength: 1, maxLength: 100}
      email: {type: str, pattern: '^[^@ ]+@[^@ ]+$'}
      address: Address
  Line:
    fields:
      sku: {type: str, pattern: '^[A-Z]{3}-[0-9]{4}$'}
      quantity: {type: int, minimum: 1, maximum: 100}
      price: {type: float, minimum: 0}

tools:
  add:
    description: Add two numbers.
    input: {a: float, b: float}
  order:
    description: Place an order.
    input:
      customer: Customer
      lines: {type: "list[Line]", minItems: 1, maxItems: 50}
      priority: {enum: [low, normal, high]}
      note: {type: "str?", maxLength: 200}
  echo:
    description: Repeat a text.
    input: {text: str}
