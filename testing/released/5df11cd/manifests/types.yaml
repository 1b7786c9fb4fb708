# Each shape that a generated type can have.
server: {name: shapes, repair: false}
types:
  Color: {enum: [red, green]}
  Circle: {fields: {kind: {const: circle}, radius: {type: float, exclusiveMinimum: 0}}}
  Square: {fields: {kind: {const: square}, side: float}}
  Shape: Circle | Square
  Tree: {fields: {children: {type: "list[Tree]", default: []}, twin: "Tree?"}}
  Nest: list[Nest]
  Page: {fields: {limit: {type: int, x-rust-type: u8, default: 10}}}
tools:
  draw:
    description: Draw a shape.
    extends: [Page]
    input:
      shape: Shape
      color: Color?
      label: {type: str, optional: true, nullable: true}
      size: int | str?
      scores: dict[str, int]?
      tree: Tree?
      nest: Nest?
      anything: any?
      host: {type: "str?", x-rust-type: std::net::IpAddr}
    output: Shape
