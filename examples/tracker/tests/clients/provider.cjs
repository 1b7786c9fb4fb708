// oidc-provider as an issuer, and a person who signs in to it.

const assert = require("node:assert/strict");
const jose = require("jose");
const { Provider } = require("oidc-provider");

const CALLBACK = "http://127.0.0.1/callback";
const SCOPES = "issues:read issues:write projects:write";

/** An issuer with one new key, where li signs in and agrees to whatever is asked. */
exports.authorizationServer = async (issuer, { kid = "first", format = "jwt", refreshes = false } = {}) => {
  const { privateKey } = await jose.generateKeyPair("RS256", { extractable: true });
  const provider = new Provider(issuer, {
    clients: [
      { client_id: "test", token_endpoint_auth_method: "none", redirect_uris: [CALLBACK], grant_types: ["authorization_code", "refresh_token"] },
      { client_id: "tracker", client_secret: "s3cret +/:", redirect_uris: [], response_types: [], grant_types: [] },
    ],
    jwks: { keys: [{ ...(await jose.exportJWK(privateKey)), kid }] },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    issueRefreshToken: () => refreshes,
    features: {
      devInteractions: { enabled: false },
      introspection: { enabled: true, allowedPolicy: () => true },
      revocation: { enabled: true },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: SCOPES, accessTokenFormat: format }) },
    },
  });
  const respond = provider.callback();
  return async (request, response) => {
    if (!request.url.startsWith("/interaction")) return respond(request, response);
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId: "li", clientId: "test" });
    grant.addResourceScope(params.resource, params.scope);
    grant.addOIDCScope(params.scope);
    await provider.interactionFinished(request, response, { login: { accountId: "li" }, consent: { grantId: await grant.save() } });
  };
};

/** Follows the redirects as a browser would, and gives the last query. */
async function browse(url) {
  const cookies = new Map();
  while (!url.href.startsWith(CALLBACK)) {
    const response = await fetch(url, { redirect: "manual", headers: { Cookie: [...cookies.values()].join("; ") } });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    url = new URL(response.headers.get("Location") ?? assert.fail(await response.text()), url);
  }
  return url.searchParams.has("code") ? url.searchParams : assert.fail(url.href);
}

/** What the official client keeps for a person, and a way to finish the sign-in that it has begun. */
exports.person = (era, resource) => {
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
  const isLegacy = era === "legacy";
  const { StreamableHTTPClientTransport } = require(isLegacy ? "@modelcontextprotocol/sdk/client/streamableHttp.js" : "@modelcontextprotocol/client");
  const authorize = async () => {
    const query = await browse(kept.url);
    await new StreamableHTTPClientTransport(new URL(resource), { authProvider }).finishAuth(isLegacy ? query.get("code") : query);
  };
  /** Does the work, and signs in if the client asks for that. */
  const signingIn = async (work) => {
    const begun = kept.scopes.length;
    try {
      return await work();
    } catch (error) {
      if (kept.scopes.length === begun) throw error;
      await authorize();
      return work();
    }
  };
  return { kept, authProvider, authorize, signingIn };
};
