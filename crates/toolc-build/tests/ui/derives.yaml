server: {name: derives}
types:
  Weight:
    fields: {kilos: float}
  Parcel:
    fields: {weight: Weight, state: {enum: [sent, lost]}}
    x-rust-derive: [Eq, Default, All]
  Key: {type: str, x-rust-derive: [Hash]}
  Keys: {type: "list[str]", x-rust-newtype: true}
