server:
  name: gateway
  timeout: 2s
  upstream:
    url: ${API_URL}
    oauth: {tokenUrl: "${TOKEN_URL}", clientId: me, clientSecret: sesame}
tools:
  post: {description: A write with a body., input: {label: str}, http: POST /first}
  delete: {description: A write with no body., input: {label: str}, http: DELETE /first}
  get: {description: A read., input: {label: str}, http: GET /first}
  warm: {description: Leave a connection open., http: {request: GET /warm, credentials: false}}
