// Lists and calls the shop's tools with the official TypeScript clients of both eras.

const assert = require("node:assert/strict");
const { ERAS } = require("connect.cjs");

Object.values(ERAS).forEach(async (connect) => {
  const client = await connect(process.argv[2]);
  client.onerror = (error) => assert.match(error.message, /abort/i);
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name), ["find_orders", "get_order", "refund_order"]);
  const found = await client.callTool({ name: "find_orders", arguments: { customer: "张三" } });
  assert.equal(found.structuredContent.result[1].tracking, "SF1234567890");
  const refused = await client.callTool({ name: "get_order", arguments: {} });
  assert.match(refused.content[0].text, /^Invalid arguments/);
  await client.close();
});
