server:
  name: s
  impliedScopes: {a b: [c], write: }
  upstream:
    url: https://${caller.claims.tenant}.example.com
    headers: {Sudo: "${caller.name}", X-User: "{caller.subject}"}
    oauth: {tokenUrl: /token, clientId: a, clientSecret: b, grant: password, clientAuth: jwt, params: {scope: x}}
settings:
  my-key: str
types:
  Tenant: {type: str, from: caller.claims.tenant}
tools:
  nested: {description: d, input: {filter: {fields: {tenant: Tenant}}}}
  misspelt: {description: d, input: {who: {type: str, from: caller.sub}, org: {type: str, from: settings.ORG}}}
  no_one: {description: d, roles: []}
  shown: {description: d, input: {who: {type: str, from: caller.subject}}, examples: [{who: li}]}
resources:
  mine: {uri: "s://{who}", description: d, input: {who: {type: str, from: caller.subject}}}
