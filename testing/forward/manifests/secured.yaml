server:
  name: secured
  upstream:
    url: ${API_URL}
    headers:
      X-Key: token ${API_KEY}
      X-Tenant: {value: "${API_TENANT?}", secret: false}
    redirects: ["${API_FILES?}"]
    query: {key: "${API_QUERY_KEY?}"}
    basic: {user: "${API_USER?}", password: "${API_PASSWORD?}"}
tools:
  get:
    description: Get a file.
    input: {name: str}
    http: GET /{name}
  public:
    description: Get what anyone may.
    http: {request: GET /public, credentials: false}
