// Edits a project while a client is connected through `toolc dev`. Arguments: the command, and the client's era.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");

const [toolc, era] = process.argv.slice(2);
const [entry, stdio] = {
  legacy: ["@modelcontextprotocol/sdk/client/index.js", "@modelcontextprotocol/sdk/client/stdio.js"],
  modern: ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"],
}[era];
const PATIENT = { timeout: Number(process.env.PATIENCE ?? 600_000) };

async function until(what, isDone) {
  for (const deadline = Date.now() + PATIENT.timeout; !isDone(); await new Promise((go) => setTimeout(go, 20))) {
    assert(Date.now() < deadline, `gave up waiting until ${what}`);
  }
}

function edit(file, change) {
  fs.writeFileSync(file, change(fs.readFileSync(file, "utf8")));
}

async function main() {
  execFileSync("cargo", ["build", "--quiet"]);
  let [names, log] = [[], ""];
  const onChanged = (error, tools) => error || (names = tools.map((tool) => tool.name));
  const client = new (require(entry).Client)(
    { name: "test", version: "1" },
    {
      capabilities: { elicitation: {} },
      listChanged: { tools: { onChanged } },
      ...(era === "modern" && { versionNegotiation: { mode: { pin: "2026-07-28" }, probe: { timeoutMs: PATIENT.timeout } } }),
    },
  );
  let confirm;
  const question = era === "modern" ? "elicitation/create" : require("@modelcontextprotocol/sdk/types.js").ElicitRequestSchema;
  client.setRequestHandler(question, () => new Promise((answer) => (confirm = () => answer({ action: "accept", content: {} }))));
  const transport = new (require(stdio).StdioClientTransport)({ command: toolc, args: ["dev"], env: process.env, stderr: "pipe" });
  transport.stderr.on("data", (text) => (log += text));
  process.on("exit", (code) => code && console.error(log));
  await client.connect(transport, PATIENT);
  const options = era === "modern" ? [PATIENT] : [undefined, PATIENT];
  const call = async (name, args = {}) => (await client.callTool({ name, arguments: args }, ...options)).content[0].text;
  assert.equal(await call("greet", { name: "Ada" }), "Hello, Ada!");

  // The tools come first, and have no handlers yet, so the build is broken.
  edit("tools.yaml", (text) => `${text}  slow: {description: Wait for a file., blocking: true}\n  wipe: {description: Wipe., confirm: "Sure?"}\n`);
  await until("the build has failed", () => log.includes("the build failed"));
  assert.match(log, /error\[E0046\]/);
  assert.equal(await call("greet", { name: "Li" }), "Hello, Li!");

  execFileSync(toolc, ["stubs"]);
  const stub = 'Err(toolc::ToolError::new("not implemented"))';
  const wait = 'std::fs::write("begun", "")?; while !std::fs::exists("go")? { std::thread::sleep(std::time::Duration::from_millis(20)) } Ok("first".into())';
  edit("src/lib.rs", (text) => text.replace(stub, wait).replace(stub, 'Ok("Wiped.".into())'));
  const builds = () => log.split("serving build").length;
  await until("the new tools are listed", () => names.includes("slow"));

  const [slow, wiped] = [call("slow"), call("wipe")];
  await until("both calls are in flight", () => fs.existsSync("begun") && confirm);
  const before = builds();
  edit("src/lib.rs", (text) => text.replace('"first"', '"second"'));
  await until("the next build is served", () => builds() > before);
  fs.writeFileSync("go", "");
  confirm();
  assert.deepEqual([await slow, await wiped, await call("slow")], ["first", "Wiped.", "second"]);
  await client.close();
  console.log("all is well");
}

main().catch((error) => (console.error(error), process.exit(1)));
