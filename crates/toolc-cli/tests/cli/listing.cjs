// Says, for each tool in a file, whether the TypeScript client can list it beside nothing else.
// With `--together`, says only whether it can list them all at once.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");

async function canList(tools) {
  const transport = {
    async start() {},
    async close() {},
    async send({ id, method }) {
      const greeting = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
      const result = method === "initialize" ? greeting : { tools };
      if (id !== undefined) queueMicrotask(() => transport.onmessage({ jsonrpc: "2.0", id, result }));
    },
  };
  const client = new Client({ name: "oracle", version: "1" });
  await client.connect(transport);
  return client.listTools().then(() => true, () => false);
}

(async () => {
  console.warn = () => {};
  const verdicts = [];
  const { tools } = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));
  for (const list of process.argv.includes("--together") ? [tools] : tools.map((tool) => [tool])) verdicts.push(await canList(list));
  console.log(JSON.stringify(verdicts));
})();
