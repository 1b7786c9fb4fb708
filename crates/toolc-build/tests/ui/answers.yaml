server: {name: s, exports: [openia]}
types:
  Word: str
answers: [Word, Wrod]
