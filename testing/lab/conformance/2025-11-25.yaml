# Checks that need what a toolc server does not offer: resources, prompts, completion, logging,
# sampling, elicitation, roots, or sessions for stream resumption.
server:
  - completion-complete:completion-complete
  - prompts-get-embedded-resource:prompts-get-embedded-resource
  - prompts-get-simple:prompts-get-simple
  - prompts-get-with-args:prompts-get-with-args
  - prompts-get-with-image:prompts-get-with-image
  - resources-read-binary:resources-read-binary
  - resources-read-text:resources-read-text
  - resources-subscribe:resources-subscribe
  - resources-templates-read:resources-templates-read
  - resources-unsubscribe:resources-unsubscribe
  - server-sse-polling:server-sse-polling-session
  - tools-call-with-logging:tools-call-with-logging
