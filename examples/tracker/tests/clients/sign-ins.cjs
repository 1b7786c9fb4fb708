// Counts the sign-ins of the TypeScript clients, as they alternate reads, writes and deletes.

const assert = require("node:assert/strict");
const { ERAS } = require("connect.cjs");
const { authorizationServer, person } = require("./provider.cjs");

const ALL = ["--scopes", "issues:read,issues:write,projects:write"];
const CALLS = [
  ["list_projects", {}],
  ["create_issue", { project: "WEB", title: "Again" }],
  ["list_projects", {}],
  ["delete_project", { key: "GONE" }],
];

async function countSignIns(era, refreshes, flags) {
  const { resource, site, stop } = await require("./resource.cjs").start((issuer) => authorizationServer(issuer, { refreshes }), flags);
  const { kept, authProvider, signingIn } = person(era, resource);
  try {
    const client = await signingIn(() => ERAS[era](resource, { http: { authProvider }, onElicit: () => ({ action: "accept" }) }));
    for (const [name, args] of [...CALLS, ...CALLS, ...CALLS]) await signingIn(() => client.callTool({ name, arguments: args }));
    assert.equal(Boolean(kept.tokens.refresh_token), refreshes);
    await client.close();
    return kept.scopes.length;
  } finally {
    await stop();
    site.close().closeAllConnections();
  }
}

(async () => {
  for (const era of ["legacy", "modern"]) {
    assert.equal(await countSignIns(era, false, []), 3, era);
    for (const refreshes of [false, true]) assert.equal(await countSignIns(era, refreshes, ALL), 1, era);
  }
  assert.equal(await countSignIns("modern", true, []), 3);
  // The older client renews its token in place of signing in, and a renewal gains no scope. The manual says so.
  await assert.rejects(countSignIns("legacy", true, []), /403|upscoping/);
  process.exit();
})();
