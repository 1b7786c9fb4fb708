server: {name: added}
tools:
  erase: {description: Erase after a yes., confirm: "Erase it?"}
