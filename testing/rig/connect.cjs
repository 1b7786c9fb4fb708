// Connects an official TypeScript client to a server: a URL, or a program to start.

const client1 = require("@modelcontextprotocol/sdk/client/index.js");
const stdio1 = require("@modelcontextprotocol/sdk/client/stdio.js");
const http1 = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

/**
 * @param {string} target
 * @param {{capabilities?: object, prepare?: (client: object) => void, http?: object}} [options]
 * @returns {Promise<object>} a client of `@modelcontextprotocol/sdk`, which speaks 2025-11-25
 */
exports.connect = async (target, { capabilities = {}, prepare = () => {}, http = {} } = {}) => {
  const client = new client1.Client({ name: "test", version: "1" }, { capabilities });
  prepare(client);
  await client.connect(
    target.startsWith("http://")
      ? new http1.StreamableHTTPClientTransport(new URL(target), http)
      : new stdio1.StdioClientTransport({ command: target, env: process.env }),
  );
  return client;
};
