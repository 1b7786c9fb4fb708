server: {name: examples}
types:
  Word: {schema: {$ref: "#/$defs/word", $defs: {word: {type: string}}}}
tools:
  find:
    description: Find.
    input:
      query: str
      since: date?
      tags: {type: "list?", items: {enum: [a, b]}}
    examples:
      - {query: a, since: 31.01.2026}
      - {since: 2026-01-31}
      - {query: a, sinse: 2026-01-31}
      - {query: 7}
      - {query: a, tags: [a, c]}
  spell:
    description: Spell.
    input: Word
