// A day's work through the official TypeScript client, which checks each result against its schema.

const assert = require("node:assert/strict");
const { ERAS } = require("connect.cjs");

const BUDGET = 8000;

async function main(url, otherUrl) {
  const http = { requestInit: { headers: { Authorization: "Bearer martinez" } } };
  const asked = [];
  const onElicit = ({ message }) => (asked.push(message), { action: "accept", content: {} });
  const replicas = [await ERAS.legacy(url, { http, onElicit }), await ERAS.modern(otherUrl, { http, onElicit })];
  for (const client of replicas) await client.listTools();
  const raw = (name, args, turn = 0) => replicas[turn % 2].callTool({ name, arguments: { repo: "site", ...args } });
  const call = async (name, args) => {
    const result = await raw(name, args);
    assert(!result.isError, JSON.stringify(result));
    return result.structuredContent ?? result.content[0].text;
  };

  const numbers = [];
  const pagesCut = new Set();
  for (let cursor, turn = 0; turn === 0 || cursor; turn++) {
    const { content, structuredContent: page } = await raw("list_issues", { cursor }, turn);
    assert(content.reduce((size, block) => size + block.text.length, 0) <= BUDGET);
    if (content.at(-1).text.startsWith("Cut to fit")) pagesCut.add(Math.floor(numbers.length / 30));
    assert.equal(page.total, 300);
    numbers.push(...page.items.map((issue) => issue.number));
    cursor = page.next_cursor;
  }
  assert.deepEqual(numbers.toSorted((a, b) => a - b), Array.from({ length: 300 }, (_, index) => index + 1));
  assert.equal(pagesCut.size, 10);

  assert.equal((await raw("get_issue", { number: 999 })).content[0].text, "There is no issue 999 in site.");
  assert.equal((await call("set_issue_state", { number: 1, state: "closed" })).state, "closed");
  await call("comment", { number: 1, body: "Done." });
  assert.deepEqual((await call("list_comments", { number: 1 })).items, [{ author: "martinez", body: "Done." }]);
  assert.equal((await call("list_repositories", { repo: undefined })).items[0].name, "site");

  const change = { path: "docs/menu é.txt", message: "Menu" };
  await call("create_file", { ...change, content: "Soup ☕\n", new_branch: "menu" });
  const sha = async (ref) => (await call("list_files", { path: "docs", ref })).files[0].sha;
  await call("replace_file", { ...change, content: "Stew ☕\n", branch: "menu", sha: await sha("menu") });
  const { number } = await call("create_pull_request", { title: "Menu", head: "menu" });
  assert.equal((await call("list_pull_requests")).items[0].head, "menu");
  assert.match(await call("get_diff", { number }), /\+Stew ☕/);
  // Gitea refuses a merge until it has looked for conflicts.
  for (let tries = 0; (await raw("merge_pull_request", { number })).isError; tries++) {
    assert(tries < 60);
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
  assert.equal(await call("read_file", { path: change.path }), "Stew ☕\n");
  await call("delete_file", { ...change, sha: await sha("main") });
  assert.deepEqual((await call("list_files")).files.map((file) => file.path), ["README.md"]);
  assert.deepEqual([...new Set(asked)], ['Merge pull request 301 of "site"?', 'Delete "docs/menu é.txt" from "site"?']);
  for (const client of replicas) await client.close();
}

main(...process.argv.slice(2));
