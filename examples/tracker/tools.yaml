server:
  name: tracker
  instructions: Issues belong to projects, and are known by their numbers.
  warn: [unguarded-tool]
  blocking: true
  x-rust-derive: [Builder]

x-read: &read
  annotations: {readOnlyHint: true}
  scopes: [issues:read]
x-write: &write
  annotations: {destructiveHint: false}
  scopes: [issues:write]

types:
  Key: {type: str, pattern: '^[A-Z]{2,10}$', description: "A project's key, such as WEB."}
  Number: {type: int, minimum: 1, description: An issue's number.}
  State: {enum: [open, closed]}
  Project:
    fields: {key: Key, name: str, open_issues: int}
  Issue:
    fields: {number: Number, project: Key, title: str, state: State, author: str, assignee: "str?"}
  Comment:
    fields: {author: str, text: str}
  Handover:
    fields:
      assignee: {type: str, minLength: 1, description: "Who takes the open issues?"}
      notify: {type: bool, default: true, description: "Say so in a comment on each?"}

questions: [Handover]

tools:
  list_projects:
    <<: *read
    group: projects
    description: List the projects.
    output: list[Project]
  create_project:
    <<: *write
    group: projects
    description: Create a project.
    scopes: [projects:write]
    input:
      key: Key
      name: {type: str, minLength: 1}
  delete_project:
    group: projects
    description: Delete a project, with all of its issues.
    aliases: [drop_project]
    scopes: [projects:write]
    confirm: Delete project {key}? This cannot be undone.
    input: {key: Key}

  search_issues:
    <<: *read
    group: issues
    description: Find issues by words in their titles, newest first.
    input:
      words: {type: str, default: "", aliases: [query]}
      project: Key?
      state: State?
      limit: {type: int, minimum: 1, maximum: 100, default: 20}
    output: list[Issue]
  get_issue:
    <<: *read
    group: issues
    description: Get one issue.
    examples: [{number: 1}]
    input: {number: Number}
    output: Issue
  create_issue:
    <<: *write
    group: issues
    description: Open an issue.
    input:
      project: Key
      title: {type: str, minLength: 1, maxLength: 200}
    output: Issue
  edit_issue:
    <<: *write
    group: issues
    description: Change an issue. A null assignee leaves it to no one.
    input:
      number: Number
      title: {type: "str?", minLength: 1, maxLength: 200}
      assignee: {type: "str?", nullable: true}
    output: Issue
  close_issue:
    <<: *write
    group: issues
    description: Close an issue. One that is assigned to someone else needs a confirmation.
    input: {number: Number}
    output: Issue
  reopen_issue:
    <<: *write
    group: issues
    description: Open a closed issue again.
    input: {number: Number}
    output: Issue
  hand_over:
    <<: *write
    group: issues
    description: Give a person's open issues to someone else. The user is asked to whom.
    input: {from: str}
  write_report:
    <<: *read
    group: issues
    description: Write a report of a project's open issues, each with its last comment.
    task: optional
    input: {project: Key}

  list_comments:
    <<: *read
    group: comments
    description: List an issue's comments, oldest first.
    input: {number: Number}
    output: list[Comment]
  add_comment:
    <<: *write
    group: comments
    description: Comment on an issue.
    input:
      number: Number
      text: {type: str, minLength: 1}

resources:
  issue:
    uri: tracker://issues/{number}
    description: One issue. Its subscribers hear when it is edited, handed over, closed or reopened.
    group: issues
    scopes: [issues:read]
    input: {number: Number}
    output: Issue
