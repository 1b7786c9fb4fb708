server:
  name: sudo
  upstream:
    url: ${API_URL}
    headers:
      Authorization: token ${API_KEY}
      Sudo: ${caller.claims.login}
      X-Org: ${API_ORG}/${caller.subject}
    query:
      team: ${caller.claims.team?}
settings:
  API_URL: str
  API_KEY: {type: str, secret: true}
  API_ORG: {type: str, default: acme-corporation}
tools:
  get:
    description: Get a file.
    input: {org: {type: str, from: settings.API_ORG}, name: str}
    http: GET /{org}/{name}
  browse:
    description: List a folder.
    input: {path: "str?"}
    http:
      request: GET /{owner}/files/{+path}
      path: {owner: {value: a b}, path: {allowEmpty: true}}
