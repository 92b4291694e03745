name: A short stall that retries make permanent
description: >
  The server can do 300 requests a second and gets 150, of which 6% meet an
  ordinary error. Then it stalls for 3 seconds. With three retries, every call
  then fails and is tried four times, which is 600 a second, and the server
  spends itself on clients that have left. Jitter only moves those retries.
  With a budget the server recovers, as it does with no retries at all. What
  the budget adds is that the ordinary errors are still retried. This stops
  applying when many clients each have a budget of their own: try --clients
  500.
rate: 150
duration: 22s
timeout: 1s
fault:
  - status:code=503,share=6%
  - stall:at=3s,for=3s
  - capacity:workers=30,service=100ms,queue=unlimited
retry:
  - fixed:delay=100ms,retries=3
  - full:base=100ms,retries=3,label=jitter
  - full:base=100ms,retries=3,budget=10%,label=budget
  - none
