name: A tight deadline and ample retries
description: >
  Each call has one second, and 70% of attempts fail. With the cap well inside
  the deadline, there is time for many retries, so more calls succeed, on more
  attempts. With it outside, the waits soon grow longer than the time that is
  left. This stops applying when the deadline is long, and nearly all calls
  succeed either way: try --deadline 1m.
rate: 100
duration: 8s
deadline: 1s
fault: status:code=503,share=70%
retry:
  - equal:base=50ms,cap=100ms,retries=20,label=cap 100ms
  - equal:base=50ms,cap=10s,retries=20,label=cap 10s
