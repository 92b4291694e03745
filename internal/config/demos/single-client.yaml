name: A lone client, where fixed delay is fine
description: >
  A lone script works through its calls, and the server is down for 2 seconds.
  With no other clients to fall in step with, jitter has nothing to fix. This
  stops applying when many copies of the script run at once: try --concurrency
  300.
concurrency: 1
think: 50ms
duration: 14s
fault: status:code=503,at=3s,for=2s
retry:
  - fixed
  - exponential
  - equal
