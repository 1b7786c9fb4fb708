// Answers the tracker's questions in every way, with the official TypeScript clients of both eras.

const assert = require("node:assert/strict");
const { ERAS, WITH_TOKEN } = require("connect.cjs");

async function attempt(connect, key, answer) {
  const client = await connect(process.argv[2], { onElicit: answer, http: WITH_TOKEN });
  try {
    return (await client.callTool({ name: "delete_project", arguments: { key } })).content[0].text;
  } catch (error) {
    return error.message;
  } finally {
    await client.close();
  }
}

const late = () => new Promise((resolve) => setTimeout(resolve, 2500, { action: "accept" }));

(async () => {
  for (const [connect, key] of [[ERAS.legacy, "WEB"], [ERAS.modern, "NEW"]]) {
    assert.match(await attempt(connect, "APP", () => ({ action: "decline" })), /declined/);
    assert.match(await attempt(connect, "APP", () => ({ action: "cancel" })), /cancelled/);
    assert.match(await attempt(connect, "APP", late), /No answer came|has expired/);
    assert.match(await attempt(connect, "APP", undefined), /cannot be asked/);
    assert.match(await attempt(connect, key, () => ({ action: "accept", content: {} })), /Deleted|no such project/);

    const fillIn = ({ requestedSchema }) => {
      assert.equal(requestedSchema.properties.notify.default, true);
      return { action: "accept", content: { assignee: "bo" } };
    };
    const client = await connect(process.argv[2], { onElicit: fillIn, http: WITH_TOKEN });
    assert.match((await client.callTool({ name: "hand_over", arguments: { from: "ada" } })).content[0].text, /^bo now/);
    await client.close();
  }
})();
