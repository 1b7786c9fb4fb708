server: {name: desk, logging: true}
tools:
  rebuild: {description: Rebuild the index., task: optional}
resources:
  motto: {uri: "desk://motto", description: The motto., text: Be brief.}
  page:
    uri: desk://books/{book}/{+path}
    description: A page of a book.
    list: true
    input:
      book: {type: int, complete: true}
      path: str
prompts:
  greet:
    description: Greet someone.
    input:
      name: str
      tone: {enum: [formal, warm], default: warm}
    text: Greet {name} in a {tone} tone.
  review: {description: Review a page., blocking: true}
