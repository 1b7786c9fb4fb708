// Connects the official TypeScript clients to a server: a URL, or a program to start.

const client1 = require("@modelcontextprotocol/sdk/client/index.js");
const stdio1 = require("@modelcontextprotocol/sdk/client/stdio.js");
const http1 = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const types1 = require("@modelcontextprotocol/sdk/types.js");

const INFO = { name: "test", version: "1" };

/**
 * @typedef {object} Options
 * @property {(params: object) => object} [onElicit] answers questions; without it, the client declares no capability
 * @property {(uri: string) => void} [onUpdate] hears of changed resources
 * @property {object} [http] the options of the HTTP transport
 */

function transport(target, Http, Stdio, http) {
  return target.startsWith("http://") ? new Http(new URL(target), http) : new Stdio({ command: target, env: process.env });
}

/** @type {Record<string, (target: string, options?: Options) => Promise<object>>} */
exports.ERAS = {
  /** `@modelcontextprotocol/sdk`, which speaks 2025-11-25. */
  async legacy(target, { onElicit, onUpdate, http } = {}) {
    const client = new client1.Client(INFO, { capabilities: onElicit ? { elicitation: {} } : {} });
    if (onElicit) client.setRequestHandler(types1.ElicitRequestSchema, ({ params }) => onElicit(params));
    if (onUpdate) client.setNotificationHandler(types1.ResourceUpdatedNotificationSchema, ({ params }) => onUpdate(params.uri));
    await client.connect(transport(target, http1.StreamableHTTPClientTransport, stdio1.StdioClientTransport, http));
    return client;
  },

  /** `@modelcontextprotocol/client`, held to 2026-07-28. */
  async modern(target, { onElicit, onUpdate, http } = {}) {
    const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
    const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");
    const capabilities = onElicit ? { elicitation: {} } : {};
    const client = new Client(INFO, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } });
    if (onElicit) client.setRequestHandler("elicitation/create", ({ params }) => onElicit(params));
    if (onUpdate) client.setNotificationHandler("notifications/resources/updated", ({ params }) => onUpdate(params.uri));
    await client.connect(transport(target, StreamableHTTPClientTransport, StdioClientTransport, http));
    return client;
  },
};

exports.WITH_TOKEN = { requestInit: { headers: { Authorization: "Bearer sesame" } } };
