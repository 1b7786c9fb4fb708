server:
  name: forge
  catalog: search
  upstream:
    url: https://forge.example.com/api/v1
    headers: {Authorization: "token ${FORGE_TOKEN}"}
tools:
  get_issue:
    description: Get one issue.
    pinned: true
    input: {repo: str, index: int}
    http: GET /repos/{repo}/issues/{index}
    output: {title: str}
  label:
    description: Label an issue.
    input: {index: int, labels: "list[str]", trace: "str?"}
    http: {request: "POST /issues/{index}/labels", headers: {X-Trace: trace}}
