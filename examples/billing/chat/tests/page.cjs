// Asks for a credit note in Chromium, and reloads the page before and after the confirmation.

const assert = require("node:assert/strict");
const { chromium } = require("playwright-core");

(async () => {
  const [url, executablePath] = process.argv.slice(2);
  const browser = await chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"] });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(90_000);
    const say = async (text) => {
      await page.waitForURL(/#./);
      await page.getByLabel("Message").fill(text);
      await page.getByRole("button", { name: "Send" }).click();
    };
    const reply = (text) => page.locator(".reply", { hasText: text }).waitFor();
    const card = page.locator(".card", { hasText: /Credit "?20"? on invoice "INV-1"/ });
    await page.goto(`${url}/?user=ada@acme`);
    await say("credit 20 on INV-1");
    await card.waitFor();
    await page.reload();
    await card.getByRole("button", { name: "Confirm" }).click();
    await reply('"amount":"20.00"');
    await page.reload();
    await reply('"amount":"20.00"');
    await say("show INV-1");
    await reply('"credited":"20.00"');
    const html = "<img src=x onerror=alert(1)><b>bold</b>";
    await say(html);
    await reply(html);
    await page.reload();
    await reply(html);
    assert.deepEqual(await Promise.all(["#log img, #log b, .card, .error", ".prompt"].map((each) => page.locator(each).count())), [0, 3]);
  } finally {
    await browser.close();
  }
})();
