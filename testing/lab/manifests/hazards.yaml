# Names and prose that break naive generators. This must compile with no warning and no doctest.
server:
  name: 7 hazards
  targets: []
  allow: [missing-description, name-collision]

types:
  Result: {fields: {ok: Option, list: "list[Vec]", boxed: "Result?"}}
  Option: {enum: [Some, None, Ok, Err, Self, as_str, from_str]}
  Vec: {fields: {text: "String?", map: "dict[str, Box]"}}
  String: {fields: {value: str}}
  Box: {fields: {}}
  Send: {fields: {}}
  Ok: {fields: {}}
  S: {fields: {d: D}}
  D: {enum: [Err, Value]}
  Self: {fields: {}}
  ToolCall: {fields: {}}
  Context: {fields: {}}
  Symbols:
    enum: ["+1", "-1", ">=", "<=", "*/*", "5m", "5M", "", " ", 北京, 上海, "1.5", "15", é, "😀", "a\"b\\"]
  Keywords:
    fields:
      type: str
      self: str
      crate: str
      super: str
      async: str
      fooBar: int
      foo_bar: int
      1st: int
      名字: str
      "": bool
      $ref: bool

tools:
  type: {input: Keywords}
  self: {}
  clone: {}
  new: {}
  drop: {blocking: true}
  len: {}
  server: {}
  names: {}
  to_string: {output: Result}
  from_str: {}
  get-item: {}
  get_item: {}
  查询: {x-rust-name: look_up}
  prose:
    description: |
      Ends a comment */ and "quotes" \ here. See [link], <b>bold</b> and https://example.com.

      ```rust
      compile_error!("a fence");
      ```

          compile_error!("indented");

      ~~~
      compile_error!("tildes");
      ~~~

      -     compile_error!("in a list");
      lazy continuation
      > quoted `a[0]` and a lone ` backtick
      	compile_error!("a tab");
    input:
      marks:
        type: str
        description: "right-to-left \u202e override, \u2066 isolate, zero\u200bwidth, return\r alone, \"#"
        default: "\u202e\"#"
