server: {name: shop}
types:
  Id: {type: str, x-rust-type: Id}
