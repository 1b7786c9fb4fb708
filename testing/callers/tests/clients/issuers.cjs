// Tokens shaped as each vendor's documents describe them, against the flags that the manual gives.
// Arguments: the server, an address, and then the manual's command lines.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { createServer } = require("node:http");
const jose = require("jose");

const RESOURCE = "https://tools.example.com/mcp";
const APP = "11111111-2222-3333-4444-555555555555";

/** By the issuer's host: the scope that a client is told to ask for, an access token, and a token that must not pass. */
const VENDORS = {
  "login.microsoftonline.com": {
    asked: `${RESOURCE}/read`,
    header: { typ: "JWT" },
    claims: { aud: APP, azp: "client", oid: "0a1b", tid: "TENANT", scp: "read", roles: ["owners"], ver: "2.0" },
    wrong: { aud: "00000003-0000-0000-c000-000000000000" },
  },
  "acme.auth0.com": {
    asked: "read",
    header: { typ: "JWT" },
    claims: { aud: [RESOURCE, "https://acme.auth0.com/userinfo"], azp: "client", scope: "openid read", "https://example.com/roles": ["owners"] },
    wrong: { aud: "client" },
  },
  "acme.okta.com": {
    asked: "read",
    header: {},
    claims: { ver: 1, aud: "api://default", cid: "client", uid: "00u1", scp: ["openid", "read"], groups: ["Everyone", "owners"] },
    wrong: { aud: "client" },
  },
  "sso.example.com": {
    asked: "read",
    header: { typ: "JWT" },
    claims: { aud: ["tracker", "account"], typ: "Bearer", azp: "client", scope: "profile read", realm_access: { roles: ["owners"] } },
    wrong: { typ: "ID" },
  },
  "cognito-idp.eu-west-1.amazonaws.com": {
    asked: `${RESOURCE}/read`,
    header: {},
    claims: { client_id: "APP_CLIENT_ID", token_use: "access", scope: `openid ${RESOURCE}/read`, "cognito:groups": ["owners"], username: "li" },
    wrong: { token_use: "id", aud: "APP_CLIENT_ID" },
  },
};

async function check(program, address, line) {
  const words = line.split(/\s+/).slice(1);
  const written = words[words.indexOf("--issuer") + 1];
  const { host, origin } = new URL(written);
  const { asked, header, claims, wrong } = VENDORS[host];
  delete VENDORS[host];

  const { publicKey, privateKey } = await jose.generateKeyPair("RS256");
  const site = createServer().listen(0, "127.0.0.1");
  await once(site, "listening");
  const local = `http://127.0.0.1:${site.address().port}`;
  const issuer = written.replace(origin, local);
  const documents = {
    [`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`]: { issuer, jwks_uri: `${local}/keys` },
    [`${local}/keys`]: { keys: [{ ...(await jose.exportJWK(publicKey)), kid: "k", use: "sig" }] },
  };
  site.on("request", ({ url }, response) => response.writeHead(documents[local + url] ? 200 : 404).end(JSON.stringify(documents[local + url])));
  const server = spawn(program, words.map((word) => word.replace(origin, local).replace("0.0.0.0:8080", address)));
  process.on("exit", () => server.kill());
  for (let log = ""; !log.includes("listening"); ) assert.doesNotMatch((log += await once(server.stderr, "data")), /error|warning/);

  const call = async (name, changes) => {
    const all = { iss: issuer, sub: "li", exp: Math.floor(Date.now() / 1000) + 600, ...claims, ...changes };
    const token = await new jose.SignJWT(all).setProtectedHeader({ alg: "RS256", kid: "k", ...header }).sign(privateKey);
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
    return fetch(`http://${address}/mcp`, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name } }) });
  };
  for (const name of ["read", "promote"]) assert.equal((await (await call(name)).json()).result?.isError, false, `${host} ${name}`);
  const refused = await call("read", wrong);
  assert.equal(refused.status, 401, host);
  assert.ok(refused.headers.get("WWW-Authenticate").includes(`scope="${asked}"`), host);
  server.kill();
  await once(server, "exit");
}

(async () => {
  const [program, address, ...lines] = process.argv.slice(2);
  for (const line of lines) await check(program, address, line);
  assert.deepEqual(VENDORS, {});
  process.exit();
})();
