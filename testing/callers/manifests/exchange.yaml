server:
  name: exchange
  upstream:
    url: ${API_URL}
    headers: {X-User: "${caller.subject}"}
    oauth:
      tokenUrl: /token
      clientId: me
      clientSecret: ${API_KEY}
      grant: exchange
      params: {audience: the api}
tools:
  get: {description: Get a file., input: {name: str}, http: "GET /{name}"}
