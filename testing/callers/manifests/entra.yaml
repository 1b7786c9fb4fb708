server:
  name: entra
  upstream:
    url: ${API_URL}
    oauth: {tokenUrl: /token, clientId: me, clientSecret: "${API_KEY}", grant: on-behalf-of, clientAuth: post, scopes: [User.Read]}
tools:
  get: {description: Get a file., input: {name: str}, http: "GET /{name}"}
