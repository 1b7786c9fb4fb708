# Checks that need what a toolc server does not offer: resources, prompts, completion, logging,
# sampling, elicitation, roots, or sessions for stream resumption.
server:
  - completion-complete:completion-complete
  - elicitation-sep1034-defaults:elicitation-sep1034-general
  - elicitation-sep1330-enums:elicitation-sep1330-general
  - prompts-get-embedded-resource:prompts-get-embedded-resource
  - prompts-get-simple:prompts-get-simple
  - prompts-get-with-args:prompts-get-with-args
  - prompts-get-with-image:prompts-get-with-image
  - resources-read-binary:resources-read-binary
  - resources-read-text:resources-read-text
  - resources-subscribe:resources-subscribe
  - resources-templates-read:resources-templates-read
  - resources-unsubscribe:resources-unsubscribe
  - server-sse-multiple-streams:server-sse-multiple-streams-session
  - server-sse-polling:server-sse-polling-session
  - tools-call-elicitation:tools-call-elicitation
  - tools-call-sampling:tools-call-sampling
  - tools-call-with-logging:tools-call-with-logging
