name: Workers behind a quota
description: >
  A gateway allows 100 requests in each second, and its 429 names the moment
  when the next second starts. Workers that obey it exactly all return at that
  moment, and swamp the service behind the gateway. Adding jitter to the hint
  spreads them out, so more calls succeed, but the slowest wait longer. This
  stops applying when the service can take every worker at once, and the exact
  hint is better: try --fault limit:rate=100,window=1s.
concurrency: 50
duration: 20s
price: 0.002
fault:
  - limit:rate=100,window=1s
  - capacity:workers=10,service=40ms,queue=5
retry:
  - full:base=500ms,cap=1s,retries=8,retry-after=exact,label=exact
  - full:base=500ms,cap=1s,retries=8,retry-after=add,label=jittered
