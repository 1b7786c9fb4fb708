server:
  name: bench

tools:
  add:
    description: Add two numbers.
    input:
      a: float
      b: float
      tenant: {type: str, from: caller.claims.tenant}
