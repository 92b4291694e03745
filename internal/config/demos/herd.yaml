name: A crowd of clients fails at once
description: >
  The server returns 500 for 2.5 seconds. After that it can take 100 requests
  at a time and turns the rest away. Clients that all wait the same time come
  back in one spike, and most are turned away again. Jitter, a random change to
  each wait, spreads them out. This stops applying when the server can take the
  whole spike: try --herd 100.
herd: 1000
fault:
  - status:code=500,for=2.5s
  - capacity:workers=50,service=50ms,queue=50
retry:
  - fixed
  - exponential
  - jittered
  - full
  - equal
  - decorrelated
