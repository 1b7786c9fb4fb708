server:
  name: granted
  upstream:
    url: ${API_URL}
    oauth: {tokenUrl: "${API_ISSUER}/token", clientId: me, clientSecret: "${API_KEY}", scopes: [read, write]}
tools:
  get:
    description: Get a file.
    input: {name: str}
    http: GET /{name}
  put:
    description: Store a file.
    input: {name: str}
    http: PUT /{name}
