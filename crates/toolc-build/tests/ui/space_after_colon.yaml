server:
  name: spaces
