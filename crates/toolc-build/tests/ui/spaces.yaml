server:
  name: spaces
  version : 1
  title​: Spaces
