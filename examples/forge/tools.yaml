server:
  name: forge
  budget: 40000
  warn: [all, unbound-tool, unbounded-list]
  upstream:
    url: ${FORGE_URL}/api/v1
    sendDefaults: true
    headers:
      Authorization: token ${FORGE_TOKEN}
      # Gitea then acts as this user, with that user's permissions.
      Sudo: ${caller.claims.preferred_username}

settings:
  FORGE_URL: {type: str, description: "Gitea's address, such as https://forge.example.com."}
  FORGE_TOKEN: {type: str, description: An administrator's token., secret: true}
  FORGE_ORG: {type: str, description: The one organisation that the tools reach.}

types:
  Owner: {type: str, from: settings.FORGE_ORG}
  Repository:
    fields:
      owner: Owner
      repo: {type: str, description: The repository's name.}
  Listing:
    extends: [Repository]
    fields:
      state: {enum: [open, closed, all], default: open}
      limit: {type: int, minimum: 1, maximum: 50, default: 30}
  Numbered:
    extends: [Repository]
    fields: {number: {type: int, description: The number of an issue or a pull request.}}
  Change:
    extends: [Repository]
    fields:
      path: str
      message: {type: str, description: The commit's message.}
      branch: str?
  Summary:
    fields:
      number: int
      title: str
      state: str
      author: {type: str, from: user.login}
      labels: {type: "list[str]", from: "labels[].name"}
  Issue:
    extends: [Summary]
    fields: {body: str}
  PullRequest:
    extends: [Summary]
    fields:
      head: {type: str, from: head.ref}
      base: {type: str, from: base.ref}
      merged: bool
  Comment:
    fields: {author: {type: str, from: user.login}, body: str}
  Commit:
    fields: {commit: {type: str, from: commit.sha}}

tools:
  list_repositories:
    description: List the organisation's repositories.
    input: {owner: Owner}
    http: GET /orgs/{owner}/repos
    page: link
    output_schema: {type: array, items: {type: object, properties: {name: {type: string}, description: {type: string}}}}

  list_issues:
    description: List a repository's issues, newest first.
    input: Listing
    http: GET /repos/{owner}/{repo}/issues?type=issues
    page: link
    budget: 8000
    output: list[Summary]
    errors: {404: "There is no repository {repo}."}
  get_issue:
    description: Get one issue, with its text.
    input: Numbered
    http: GET /repos/{owner}/{repo}/issues/{number}
    output: Issue
    errors: {404: "There is no issue {number} in {repo}."}
  create_issue:
    description: Open an issue.
    annotations: {destructiveHint: false}
    roles: [writers]
    extends: [Repository]
    input: {title: str, body: "str?"}
    http: POST /repos/{owner}/{repo}/issues
    output: Summary
  set_issue_state:
    description: Close an issue, or open it again.
    annotations: {destructiveHint: false, idempotentHint: true}
    roles: [writers]
    extends: [Numbered]
    input: {state: {enum: [open, closed]}}
    http: PATCH /repos/{owner}/{repo}/issues/{number}
    output: Summary
  list_comments:
    description: List the comments on an issue or a pull request.
    input: Numbered
    http: GET /repos/{owner}/{repo}/issues/{number}/comments
    page: link
    output: list[Comment]
  comment:
    description: Comment on an issue or a pull request.
    annotations: {destructiveHint: false}
    extends: [Numbered]
    input: {body: str}
    http: POST /repos/{owner}/{repo}/issues/{number}/comments
    output: Comment

  list_pull_requests:
    description: List a repository's pull requests.
    input: Listing
    http: GET /repos/{owner}/{repo}/pulls
    page: link
    output: list[PullRequest]
  get_diff:
    description: Get the changes of a pull request, as a diff.
    input: Numbered
    http: GET /repos/{owner}/{repo}/pulls/{number}.diff
  create_pull_request:
    description: Propose to merge the branch `head` into `base`.
    annotations: {destructiveHint: false}
    roles: [writers]
    extends: [Repository]
    input: {title: str, head: str, base: {type: str, default: main}}
    http: POST /repos/{owner}/{repo}/pulls
    output: PullRequest
    errors: {409: "There already is a pull request from {head} into {base}."}
  merge_pull_request:
    description: Merge a pull request.
    roles: [writers]
    confirm: "Merge pull request {number} of {repo}?"
    extends: [Numbered]
    input: {way: {enum: [merge, rebase, squash], default: merge}}
    http:
      request: POST /repos/{owner}/{repo}/pulls/{number}/merge
      body: {fields: {Do: way}}

  list_files:
    description: List a folder, with the `sha` that changing a file needs. Leave `path` out for the root.
    extends: [Repository]
    input: {path: "str?", ref: "str?"}
    http:
      request: GET /repos/{owner}/{repo}/contents-ext/{+path}
      path: {path: {allowEmpty: true}}
    output:
      files:
        type: list
        from: dir_contents
        items: {fields: {path: str, type: str, sha: str}}
  read_file:
    description: Read a file.
    extends: [Repository]
    input: {path: str, ref: "str?"}
    http: GET /repos/{owner}/{repo}/raw/{+path}
    errors: {404: "There is no file {path} in {repo}."}
  create_file:
    description: Add a text file. With `new_branch`, the commit starts that branch.
    annotations: {destructiveHint: false}
    roles: [writers]
    extends: [Change]
    input: {content: str, new_branch: "str?"}
    http:
      request: POST /repos/{owner}/{repo}/contents/{+path}
      body: {fields: {content: {style: base64}}}
    output: Commit
  replace_file:
    description: Replace the whole text of a file.
    roles: [writers]
    extends: [Change]
    input: {content: str, sha: str}
    http:
      request: PUT /repos/{owner}/{repo}/contents/{+path}
      body: {fields: {content: {style: base64}}}
    output: Commit
  delete_file:
    description: Delete a file.
    roles: [writers]
    confirm: "Delete {path} from {repo}?"
    extends: [Change]
    input: {sha: str}
    http: {request: "DELETE /repos/{owner}/{repo}/contents/{+path}", body: json}
    output: Commit
