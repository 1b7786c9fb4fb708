server:
  name: machine
  upstream:
    url: ${API_URL}
    oauth: {tokenUrl: /token, clientId: me, clientSecret: "${API_KEY}", clientAuth: post, params: {audience: "${API_URL}"}}
tools:
  get: {description: Get a file., input: {name: str}, http: "GET /{name}"}
