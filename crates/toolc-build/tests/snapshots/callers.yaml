# Settings, bound fields, roles, rates and the caller in an upstream.
server:
  name: forge
  rate: 60/m
  impliedScopes: {write: [read]}
  confirmCheckbox: true
  upstream:
    url: ${FORGE_URL}
    headers: {Sudo: "${caller.claims.login}"}
    oauth: {tokenUrl: /token, clientId: me, clientSecret: "${FORGE_SECRET}", grant: exchange, clientAuth: post, params: {audience: forge}}
settings:
  FORGE_URL: {type: str, description: The base URL.}
  FORGE_SECRET: {type: str, secret: true}
  FORGE_ORG: {type: str, default: acme}
tools:
  close:
    description: Close an issue.
    roles: [writers]
    rate: 5/s
    input:
      owner: {type: str, from: settings.FORGE_ORG}
      closer: {type: str, from: caller.subject}
      code: {type: str, secret: true}
