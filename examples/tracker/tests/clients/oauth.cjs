// The TypeScript client against oidc-provider: discovery, a token, a 403, a step-up, and a new key.

const assert = require("node:assert/strict");
const { UnauthorizedError } = require("@modelcontextprotocol/sdk/client/auth.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const jose = require("jose");
const { Provider } = require("oidc-provider");
const { ERAS } = require("connect.cjs");

const CALLBACK = "http://127.0.0.1/callback";
const SCOPES = "issues:read issues:write";

/** An issuer with one new key, where li signs in and agrees to whatever is asked. */
async function authorizationServer(issuer, kid) {
  const { privateKey } = await jose.generateKeyPair("RS256", { extractable: true });
  const provider = new Provider(issuer, {
    clients: [{ client_id: "test", token_endpoint_auth_method: "none", redirect_uris: [CALLBACK] }],
    jwks: { keys: [{ ...(await jose.exportJWK(privateKey)), kid }] },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    features: {
      devInteractions: { enabled: false },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: SCOPES, accessTokenFormat: "jwt" }) },
    },
  });
  const respond = provider.callback();
  return async (request, response) => {
    if (!request.url.startsWith("/interaction")) return respond(request, response);
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId: "li", clientId: "test" });
    grant.addResourceScope(params.resource, params.scope);
    await provider.interactionFinished(request, response, { login: { accountId: "li" }, consent: { grantId: await grant.save() } });
  };
}

/** Follows the redirects as a browser would, and gives the code. */
async function browse(url) {
  const cookies = new Map();
  while (!url.href.startsWith(CALLBACK)) {
    const response = await fetch(url, { redirect: "manual", headers: { Cookie: [...cookies.values()].join("; ") } });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    url = new URL(response.headers.get("Location") ?? assert.fail(await response.text()), url);
  }
  return url.searchParams.get("code") ?? assert.fail(url.href);
}

(async () => {
  let respond;
  const { issuer, resource } = await require("./resource.cjs").start(async (issuer) => {
    respond = await authorizationServer(issuer, "first");
    return (...exchange) => respond(...exchange);
  });
  const kept = { scopes: [] };
  const authProvider = {
    redirectUrl: CALLBACK,
    clientMetadata: { redirect_uris: [CALLBACK] },
    clientInformation: () => ({ client_id: "test" }),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => (kept.verifier = verifier),
    redirectToAuthorization: (url) => {
      kept.url = url;
      kept.scopes.push(url.searchParams.get("scope"));
    },
  };
  const authorize = async () =>
    new StreamableHTTPClientTransport(new URL(resource), { authProvider }).finishAuth(await browse(kept.url));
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
  respond = await authorizationServer(issuer, "second");
  await authorize();
  assert.equal(jose.decodeProtectedHeader(kept.tokens.access_token).kid, "second");
  await create("After");
  assert.equal((await fetch(resource, { method: "POST", headers: { Authorization: `Bearer ${oldToken}` } })).status, 401);
  process.exit();
})();
