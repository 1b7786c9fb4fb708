server:
  name: shapes
  allow: [missing-description, javascript-pattern]

include: [common/paging.yaml]

types:
  Circle:
    fields:
      kind: {const: circle}
      radius: {type: float, exclusiveMinimum: 0}
  Square:
    fields:
      kind: {const: square}
      side: float
  Shape: Circle | Square
  Tree:
    fields:
      name: str
      children: {type: "list[Tree]", default: []}
      twin: Tree?
  Nest: list[Nest]
  Size: {type: int, default: 5}
  Canvas:
    fields:
      size: Size
      content: Shape | Page
      shade: {type: "int | null", x-rust-type: u8}
  Table:
    fields:
      text: str
      whole: integer
      real: float
      flag: bool
      loose: list
      names: list[str]
      bag: dict
      scores: dict[str, int]
      anything: any
      either: int | str
      maybe: Optional[str]
      perhaps: int | None
      limit: {type: int, default: 10}
      none_by_default: {type: str, default: null}
      nullable: {type: str, nullable: true}
      patch: {type: str, optional: true, nullable: true}
      nested:
        fields:
          type: str
          properties: str?
      rows:
        type: list
        items:
          fields: {id: int}

tools:
  search:
    extends: [Page]
    input:
      query: str
  draw:
    input:
      shape: Shape
  plant:
    input: Tree
  loose:
    input:
      int: int?
      float: float?
      flag: bool?
      text: str?
      list: list[int]?
      page: Page?
      either: int | str?
      wide: int | float?
      pages: list[Page] | bool?
      id: {type: "str?", format: uuid, x-rust-type: uuid::Uuid}
      byte: {type: "int?", x-rust-type: u8}
      big: {type: "int?", x-rust-type: u64}
      huge: {type: "int?", x-rust-type: u128}
      span: {type: "int?", x-rust-type: std::num::NonZeroU64}
      price: {type: "float?", multipleOf: 0.01}
      short: {type: "str?", maxLength: 2}
      long: {type: "str?", minLength: 3}
      rows:
        type: list?
        items:
          fields:
            note: {type: str, default: A default that is far longer than the two bytes that ask for it.}
      any: any?
      code: {type: "str?", enum: [007, 1.0, no]}
  patterns:
    input:
      digits: {type: "str?", pattern: '^\d+$'}
      word: {type: "str?", pattern: '^\w+\b'}
      dot: {type: "str?", pattern: '^.$'}
      space: {type: "str?", pattern: '^\s$'}
      class: {type: "str?", pattern: '^[[a&&\-]+{x}[^]$'}
      letters: {type: "str?", pattern: '^\p{L}\uD83D\uDE00$'}
      properties: {type: "str?", pattern: '^\p{Script=Greek}[\p{L}\p{Zl}]+\P{Lu}$'}
      evil: {type: "str?", pattern: '^(a+)+$'}
      ahead: {type: "str?", pattern: '^(?!admin)'}
      anywhere: {type: "str?", pattern: 'a[^a]?é|1$'}
      counted: {type: "str?", pattern: '^(a|é1){2,3}[^ ]*$'}
      empty: {type: "str?", pattern: '^$|^ *😀'}
      long: {type: "str?", pattern: '^[^1]{3,300}$'}
      inside: {type: "str?", pattern: '\B'}
  plain:
    inputSchema:
      type: object
      properties:
        zebra: {type: string, x-rust-name: first}
        point:
          type: array
          prefixItems: [{type: number}, {type: string}]
          minItems: 2
          items: false
        merged:
          x-rust-name: Merged
          allOf:
            - {type: object, properties: {a: {type: integer}}, required: [a]}
            - {properties: {b: {type: string}}}
        labels:
          type: object
          properties: {name: {type: string}}
          additionalProperties: {type: integer}
        money: {$ref: "common/money.json#/$defs/Money"}
        shape: {$ref: "#/types/Shape"}
