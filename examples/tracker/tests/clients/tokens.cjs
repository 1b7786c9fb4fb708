// Sends the tracker tokens that are wrong in each way. Every one that gets in opens an issue.

const assert = require("node:assert/strict");
const { setTimeout: sleep } = require("node:timers/promises");
const jose = require("jose");

(async () => {
  const [own, foreign] = await Promise.all([jose.generateKeyPair("RS256", { extractable: true }), jose.generateKeyPair("RS256")]);
  const keys = [{ kty: "unheard-of" }, { ...(await jose.exportJWK(own.publicKey)), kid: "a", alg: "RS256" }];
  let fetches = 0;
  const { site, issuer, resource, log } = await require("./resource.cjs").start((issuer) => (request, response) => {
    fetches += request.url === "/keys";
    response.end(JSON.stringify({ issuer, jwks_uri: `${issuer}/keys`, keys }));
  });
  const now = () => Math.floor(Date.now() / 1000);
  const claims = (changes) => ({ iss: issuer, aud: resource, sub: "li", scope: "issues:write", exp: now() + 600, ...changes });
  const sign = (changes, key = own.privateKey, header = {}) =>
    new jose.SignJWT(claims(changes)).setProtectedHeader({ alg: "RS256", kid: "a", ...header }).sign(key);
  const tokens = [];
  const challenges = {};
  const send = async (title, token) => {
    tokens.push(await token);
    const params = { name: "create_issue", arguments: { project: "WEB", title } };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${await token}` };
    const response = await fetch(resource, { method: "POST", headers, body });
    challenges[title] = response.headers.get("WWW-Authenticate");
    return response.status;
  };

  assert.equal(await send("sound", sign()), 200);
  assert.equal(await send("scp as a list", sign({ scope: undefined, scp: ["issues:write"], aud: ["x", `${resource.replace("http", "HTTP")}/`] }, own.privateKey, { typ: "at+JWT" })), 200);
  const publicPem = new TextEncoder().encode(await jose.exportSPKI(own.publicKey));
  const asPss = await jose.importPKCS8(await jose.exportPKCS8(own.privateKey), "PS256");
  const wrong = {
    unsigned: new jose.UnsecuredJWT(claims()).encode(),
    expired: sign({ exp: now() - 1 }),
    "not yet valid": sign({ nbf: now() + 300 }),
    "no expiry": sign({ exp: undefined }),
    "another audience": sign({ aud: `${resource}/other` }),
    "no audience": sign({ aud: undefined }),
    "another issuer": sign({ iss: `${issuer}/other` }),
    "no issuer": sign({ iss: undefined }),
    "no subject": sign({ sub: undefined }),
    "another key": sign({}, foreign.privateKey),
    "the public key as a secret": sign({}, publicPem, { alg: "HS256" }),
    "another algorithm": sign({}, asPss, { alg: "PS256" }),
    "no JWT": "opaque",
    "a logout token": sign({}, own.privateKey, { typ: "logout+jwt" }),
    "one with no type": sign({ events: { "http://schemas.openid.net/event/backchannel-logout": {} } }),
  };
  for (let number = 0; number < 40; number++) wrong[`key id ${number}`] = sign({}, foreign.privateKey, { kid: `${number}` });
  for (const [title, token] of Object.entries(wrong)) assert.equal(await send(title, token), 401, title);
  assert.ok(fetches <= 4, `${fetches} fetches`);
  const checks = { expired: "exp", "not yet valid": "nbf", "another audience": "aud", "no audience": "aud", "another issuer": "iss" };
  for (const [title, claim] of Object.entries(checks)) {
    const description = challenges[title].match(/error_description="(.*)"/)[1];
    assert.ok(description.includes(`(${claim})`), description);
    assert.equal(log.join("").split(description).length, 2, `${description} is logged once`);
  }

  const brief = await sign({ exp: now() + 3 });
  assert.equal(await send("about to expire", brief), 200);
  site.close().closeAllConnections();
  await sleep(5100);
  assert.equal(await send("expired in the cache", brief), 401);
  assert.equal(await send("a key id with the issuer down", sign({}, foreign.privateKey, { kid: "b" })), 401);
  assert.equal(await send("with the issuer down", sign({ jti: "new" })), 200);
  assert.match(log.join(""), /cannot get the keys/);
  assert.ok(tokens.every((token) => !log.join("").includes(token)));
  process.exit();
})();
