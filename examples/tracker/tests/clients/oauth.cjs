// The TypeScript client against oidc-provider: discovery, a token, a 403, a step-up, and a new key.

const assert = require("node:assert/strict");
const { UnauthorizedError } = require("@modelcontextprotocol/sdk/client/auth.js");
const jose = require("jose");
const { ERAS } = require("connect.cjs");
const { authorizationServer, person } = require("./provider.cjs");

(async () => {
  let respond;
  const { issuer, resource } = await require("./resource.cjs").start(async (issuer) => {
    respond = await authorizationServer(issuer);
    return (...exchange) => respond(...exchange);
  });
  const { kept, authProvider, authorize } = person("legacy", resource);
  const connect = () => ERAS.legacy(resource, { http: { authProvider } });

  await assert.rejects(connect(), UnauthorizedError);
  await authorize();
  const client = await connect();
  const create = (title) => client.callTool({ name: "create_issue", arguments: { project: "WEB", title } });
  assert.match((await client.callTool({ name: "list_projects", arguments: {} })).content[0].text, /WEB/);
  await assert.rejects(create("Refused"), UnauthorizedError);
  await authorize();
  assert.equal(kept.scopes[0], "issues:read");
  assert.match(kept.scopes[1], /issues:write/);
  await create("Before");

  const oldToken = kept.tokens.access_token;
  respond = await authorizationServer(issuer, { kid: "second" });
  await authorize();
  assert.equal(jose.decodeProtectedHeader(kept.tokens.access_token).kid, "second");
  await create("After");
  assert.equal((await fetch(resource, { method: "POST", headers: { Authorization: `Bearer ${oldToken}` } })).status, 401);
  process.exit();
})();
