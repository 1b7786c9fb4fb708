server:
  name: tracker
  instructions: Issues belong to projects, and are known by their numbers.
  warn: [unguarded-tool]
  database: ${TRACKER_DB}

include: evals.yaml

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
  Me: {type: str, from: caller.subject}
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
    sql: select *, (select count(*) from issues where project = key and is_open) as open_issues from projects order by key
    output: list[Project]
  create_project:
    <<: *write
    group: projects
    description: Create a project.
    scopes: [projects:write]
    input:
      key: Key
      name: {type: str, minLength: 1}
    sql: insert into projects values (:key, :name)
    errors: {unique: That key is taken.}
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
    sql: |
      select * from issues_with_state
      where instr(lower(title), lower(:words)) and project = ifnull(:project, project) and state = ifnull(:state, state)
      order by number desc limit :limit
    output: list[Issue]
  get_issue:
    <<: *read
    group: issues
    description: Get one issue.
    examples: [{number: 1}]
    input: {number: Number}
    sql: select * from issues_with_state where number = :number
    output: Issue
    errors: {none: &no_issue There is no such issue. Find it with search_issues.}
  create_issue:
    <<: *write
    group: issues
    description: Open an issue.
    input:
      project: Key
      title: {type: str, minLength: 1, maxLength: 200}
      author: Me
    sql: insert into issues (project, title, author) values (:project, :title, :author) returning *, 'open' as state
    output: Issue
    errors: {foreign_key: There is no such project. See list_projects.}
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
      author: Me
    sql: insert into comments values (:number, :author, :text)
    errors: {foreign_key: *no_issue}

resources:
  issue:
    uri: tracker://issues/{number}
    description: One issue. Its subscribers hear when it is edited, handed over, closed or reopened.
    group: issues
    scopes: [issues:read]
    input: {number: Number}
    output: Issue
