// oidc-provider's opaque tokens, by introspection.

const assert = require("node:assert/strict");
const { setTimeout: sleep } = require("node:timers/promises");
const { ERAS } = require("connect.cjs");
const { authorizationServer, person } = require("./provider.cjs");
const { start } = require("./resource.cjs");

(async () => {
  let introspections = 0;
  const responder = async (issuer) => {
    const respond = await authorizationServer(issuer, { format: "opaque", refreshes: true });
    return (request, response) => ((introspections += request.url.includes("introspection")), respond(request, response));
  };
  Object.assign(process.env, { TOOLC_CLIENT_ID: "tracker", TOOLC_CLIENT_SECRET: "wrong" });
  assert.match((await start(responder, ["--introspect"])).log.join(""), /^error: the issuer does not introspect.*401/);

  process.env.TOOLC_CLIENT_SECRET = "s3cret +/:";
  const { issuer, resource, log } = await start(responder, ["--introspect", "--scopes", "issues:write"]);
  const { kept, authProvider, signingIn } = person("legacy", resource);
  const client = await signingIn(() => ERAS.legacy(resource, { http: { authProvider } }));
  const token = kept.tokens.access_token;
  assert.ok(!token.includes("."));
  introspections = 0;
  await Promise.all([1, 2, 3].map(() => client.callTool({ name: "create_issue", arguments: { project: "WEB", title: "Opaque" } })));
  assert.ok(introspections <= 1, `${introspections} introspections`);

  const ping = async (bearer) => {
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${bearer}` };
    return (await fetch(resource, { method: "POST", headers, body: '{"jsonrpc":"2.0","id":1,"method":"ping"}' })).status;
  };
  assert.deepEqual([await ping(token), await ping("made-up"), await ping(kept.tokens.refresh_token)], [200, 401, 401]);

  const revoked = await fetch(`${issuer}/token/revocation`, { method: "POST", body: new URLSearchParams({ token, client_id: "test" }) });
  assert.equal(revoked.status, 200);
  await sleep(10_000);
  assert.equal(await ping(token), 401);
  assert.ok(!log.join("").includes(token));
  process.exit();
})();
