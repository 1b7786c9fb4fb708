// Starts an issuer's HTTP server, and the tracker as its resource server.

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { createServer } = require("node:http");

/** `responder` takes the issuer's URL, and gives the function that answers its requests. */
exports.start = async (responder, flags = []) => {
  const site = createServer().listen(0, "127.0.0.1");
  await once(site, "listening");
  const [program, address] = process.argv.slice(2);
  const issuer = `http://127.0.0.1:${site.address().port}`;
  const resource = `http://${address}/mcp`;
  site.on("request", await responder(issuer));
  const tracker = spawn(program, ["serve", "--http", address, "--issuer", issuer, "--resource", resource, ...flags]);
  process.on("exit", () => tracker.kill());
  const log = [];
  tracker.stderr.on("data", (text) => log.push(text));
  await once(tracker.stderr, "data");
  const stop = () => (tracker.kill(), once(tracker, "exit"));
  return { site, issuer, resource, log, stop };
};
