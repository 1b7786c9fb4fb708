server:
  name: forge
  warn: [all, unbound-tool]
  upstream:
    url: ${FORGE_URL}/api/v1
    headers:
      Authorization: token ${FORGE_TOKEN}
      # Gitea then acts as this user, with that user's permissions.
      Sudo: ${caller.claims.preferred_username}

settings:
  FORGE_URL: {type: str, description: "Gitea's address, such as https://forge.example.com."}
  FORGE_TOKEN: {type: str, description: An administrator's token., secret: true}
  FORGE_ORG: {type: str, description: The one organisation that the tools reach.}

types:
  Repository:
    fields:
      owner: {type: str, from: settings.FORGE_ORG}
      repo: {type: str, description: The repository's name.}

tools:
  get_issue:
    description: Get one issue.
    extends: [Repository]
    input: {number: int}
    http: GET /repos/{owner}/{repo}/issues/{number}
  create_issue:
    description: Open an issue.
    annotations: {destructiveHint: false}
    roles: [writers]
    extends: [Repository]
    input: {title: str, body: "str?"}
    http: POST /repos/{owner}/{repo}/issues
  comment:
    description: Comment on an issue or a pull request.
    annotations: {destructiveHint: false}
    extends: [Repository]
    input: {number: int, body: str}
    http: POST /repos/{owner}/{repo}/issues/{number}/comments
