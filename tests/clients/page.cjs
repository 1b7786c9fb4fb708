// Calls the shop from two pages in Chromium, of which only the first is at an allowed origin.

const assert = require("node:assert/strict");
const { createServer } = require("node:http");
const { chromium } = require("playwright-core");

async function getOrder([url, token]) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}`, "MCP-Protocol-Version": "2025-11-25" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "get_order", arguments: { order_id: "A1002" } } }),
  });
  return response.ok ? (await response.json()).result.structuredContent.item : response.headers.get("WWW-Authenticate");
}

(async () => {
  const [url, executablePath] = process.argv.slice(2);
  const site = createServer((_, response) => response.end("<title>Shop</title>"));
  await new Promise((resolve) => site.listen(0, "127.0.0.1", resolve));
  const rules = "MAP *.example 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
  const browser = await chromium.launch({ executablePath, args: [`--host-resolver-rules=${rules}`, "--no-proxy-server"] });
  try {
    const page = await browser.newPage();
    await page.goto(`http://app.example:${site.address().port}/`);
    assert.equal(await page.evaluate(getOrder, [url, "sesame"]), "降噪耳机");
    assert.equal(await page.evaluate(getOrder, [url, "wrong"]), "Bearer");
    await page.goto(`http://other.example:${site.address().port}/`);
    await assert.rejects(page.evaluate(getOrder, [url, "sesame"]), /Failed to fetch/);
  } finally {
    await browser.close();
    site.close();
  }
})();
