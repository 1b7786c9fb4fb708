# One of each kind of item behind a scope.
server:
  name: scoped
tools:
  peek: {description: Look at the vault., scopes: [vault], annotations: {readOnlyHint: true}}
resources:
  secret: {uri: "vault://secret", description: A secret., text: Swordfish., scopes: [vault]}
prompts:
  plan:
    description: A plan.
    scopes: [vault]
    input: {tool: {enum: [crowbar, key]}}
    text: Use the {tool}.
