# Model-labelled cases for `toolc eval`. See docs/evals.md.
evals:
  projects:
    ask: Which projects are there?
    calls: [list_projects]
  new_project:
    ask: Create a project named Mobile, with the key MOB.
    calls: [{tool: create_project, with: {key: MOB, name: Mobile}}]
  show_issue:
    ask: Show me issue 12.
    calls: [{tool: get_issue, with: {number: 12}}]
  search:
    ask: Find the issues that mention a crash.
    calls: [{tool: search_issues, with: {words: {contains: crash}}}]
  report_a_bug:
    ask: Open an issue in WEB, with the title "Login fails".
    calls: [{tool: create_issue, with: {project: WEB, title: Login fails}}]
  assign:
    ask: Assign issue 7 to ada.
    calls: [{tool: edit_issue, with: {number: 7, assignee: ada}}]
  comment:
    ask: Comment on issue 3 that the fix is deployed.
    calls: [{tool: add_comment, with: {number: 3, text: {contains: deployed}}}]
  read_comments:
    ask: What are the comments on issue 3?
    calls: [{tool: list_comments, with: {number: 3}}]
  reopen:
    ask: Issue 5 was closed too early. Open it again.
    calls: [{tool: reopen_issue, with: {number: 5}}]
  close_by_title:
    ask: Close the issue about the slow checkout.
    calls:
      - tool: search_issues
        returns: [{number: 41, project: WEB, title: Slow checkout, state: open, author: li}]
      - {tool: close_issue, with: {number: 41}}
    never: [delete_project]
