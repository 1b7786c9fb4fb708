server:
  name: written
  budget: 1000
  warn: [all, unbounded-list]
  exports: [anthropic]
  upstream:
    url: http://127.0.0.1:1
    query: {key: ours}
    sendDefaults: true

types:
  Scope:
    fields:
      tenant: {type: str, from: caller.subject}
      state: str?
  Item:
    fields: {id: int, note: "str?"}
  Issue:
    fields:
      author: {type: str, from: user.login}
      labels: {type: "list[str]", from: "labels[].name"}
      milestone: {type: "str?", from: milestone.title}
      type: {type: "str?", from: "@odata.type"}
      version: {type: "str?", from: "header:ETag"}
      left: {type: "int?", from: "header:X-Left"}

tools:
  by_link:
    description: Pages by the Link header.
    input: Scope
    http: GET /items?kind=fixed
    page: link
    output: list[Item]
  by_body_link:
    description: Pages by a URL in the body.
    http: GET /items
    page: {link: next, items: data, total: count}
  by_token:
    description: Pages by a token in the body, both ways.
    http: POST /items
    page: {token: from, in: body, next: meta.next, items: data}
  by_header:
    description: Pages by a token in a header, both ways.
    http: GET /items
    page: {token: X-From, in: header, next: "header:X-Next"}
  by_last:
    description: Pages after the last item.
    http: GET /items
    page: {token: after, next: "data[-1].id", more: has_more, items: data}
  by_number:
    description: Pages by number.
    http: GET /items
    page: {number: page}
  by_offset:
    description: Pages by offset.
    http: GET /items
    page: {offset: from, items: data, total: count}
  get_issue:
    description: A shaped reply, and worded errors.
    input: {repo: str}
    http: GET /{repo}
    output: Issue
    errors: {404: "There is no repository {repo}.", 5xx: The forge is down.}
  get_list:
    description: A list.
    http: GET /list
    output: list[Item]
  get_anything:
    description: No declared output.
    http: {request: GET /anything, replyHeaders: [X-Next-Token]}
  put_file:
    description: Defaults and base64.
    input: {content: str, branch: {type: str, default: main}, depth: {type: int, default: 3}}
    http:
      request: PUT /file
      query: [depth]
      body: {fields: {content: {style: base64}}}
  count:
    description: A handler's own pages.
    input: {up_to: int}
    page: true
    output: list[Item]
  read_file:
    description: An object with a long text.
    input: {lines: int}
    output: {name: str, content: str}
  say:
    description: Plain text, with a remark and a `_meta`.
    input: {lines: int}
  refresh_view:
    description: Only an app's view calls it.
    budget: none
    _meta: {ui: {visibility: [app]}}
    http: GET /anything

resources:
  log: {uri: "logs://{lines}", description: A log., input: {lines: int}}
  menu: {uri: "docs://menus/café", description: A menu., text: Soup.}
  guide: {uri: "FieldNotes://guide", description: A guide., text: Walk north.}
  site: {uri: "https://docs.example.com", description: A site., text: Welcome.}
  topic: {uri: "s://café/{topic}", description: A topic., input: {topic: str}, verbatim: [topic]}
  file: {uri: "file:///{+path}", description: A file., input: {path: str}}
  departures:
    uri: "timetable://stops/{stop}{?line,limit}"
    description: Departures from a stop.
    input: {stop: str, line: "str?", limit: {type: int, default: 5}}
