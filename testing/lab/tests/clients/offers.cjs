// Uses the fixture's resources and prompts, with the official TypeScript clients of both eras.

const assert = require("node:assert/strict");
const { ERAS } = require("connect.cjs");

const uri = "test://template/7/data";
const name = "test_prompt_with_arguments";
setTimeout(() => assert.fail("no notice came"), 60_000).unref();

(async () => {
  for (const [era, connect] of Object.entries(ERAS)) {
    const update = Promise.withResolvers();
    const client = await connect(process.argv[2], { onUpdate: update.resolve });
    assert.equal((await client.listResources()).resources[0].uri, "test://static-text");
    assert.equal((await client.listResourceTemplates()).resourceTemplates[0].uriTemplate, "test://template/{id}/data");
    assert.equal(JSON.parse((await client.readResource({ uri })).contents[0].text).id, 7);
    assert.match(atob((await client.readResource({ uri: "test://static-binary" })).contents[0].blob), /PNG/);

    const prompt = (await client.listPrompts()).prompts.find((prompt) => prompt.name === name);
    assert.deepEqual(prompt.arguments.map((argument) => !!argument.required), [true, true, false]);
    const { completion } = await client.complete({ ref: { type: "ref/prompt", name }, argument: { name: "tone", value: "f" } });
    assert.deepEqual(completion.values, ["formal", "friendly"]);
    const { messages } = await client.getPrompt({ name, arguments: { arg1: "a", arg2: "b" } });
    assert.match(messages[0].content.text, /arg2='b'/);

    await (era === "legacy" ? client.subscribeResource({ uri }) : client.listen({ resourceSubscriptions: [uri] }));
    await client.callTool({ name: "touch", arguments: { uri } });
    assert.equal(await update.promise, uri);
    await client.close();
  }
})();
