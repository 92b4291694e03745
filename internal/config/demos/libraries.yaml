name: One outage, and a herd of each library
description: >
  Three hundred copies of each client, with their library's defaults and a
  deadline of 30 seconds, meet a server that returns 503 for 2.5 seconds and
  then has finite capacity. Some never retry a 503, some have used up their
  retries before it ends, and some come back in step. Those with no limit on
  attempts get the most calls through, by sending for longer. This stops
  applying when the outage outlasts the deadline, and all they do is send the
  most: try --fault status:code=503,for=1m.
herd: 300
fault:
  - status:code=503,for=2.5s
  - capacity:workers=25,service=50ms,queue=25
deadline: 30s
retry:
  - aws-classic
  - aws-2026
  - google-cloud
  - stripe-node
  - stripe-go
  - openai
  - anthropic
  - urllib3
  - tenacity-jitter
  - axios-retry
  - got
  - grpc
  - envoy
  - go-retryablehttp
  - cenkalti-backoff
  - polly
  - curl
