server:
  name: granted
  upstream:
    url: ${API_URL}
    oauth: {tokenUrl: /token, clientId: me, clientSecret: "${API_KEY}", scopes: [read, write]}
tools:
  get:
    description: Get a file.
    input: {name: str}
    http: GET /{name}
