# Unscored. It needs streams that resume by Last-Event-ID, which 2026-07-28 removed.
server:
  - server-sse-polling:server-sse-polling-session
