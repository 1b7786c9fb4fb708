server:
  name: notes

tools:
  list_notes:
    description: List your notes.
    annotations: {readOnlyHint: true}
    output: list[str]

  add_note:
    description: Add a note.
    input:
      text: {type: str, maxLength: 1000}
