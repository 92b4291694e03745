name: A short stall that retries make permanent
description: >
  The server can do 300 requests a second and gets 150. Then it stalls for 3
  seconds. Every call now times out and is tried four times, which is 600 a
  second, and the server spends itself on clients that have left. Jitter only
  moves those retries. A budget makes them fewer.
rate: 150
duration: 22s
timeout: 1s
fault:
  - stall:at=3s,for=3s
  - capacity:workers=30,service=100ms,queue=unlimited
retry:
  - fixed:delay=100ms,retries=3
  - full:base=100ms,retries=3,label=jitter
  - full:base=100ms,retries=3,budget=10%,label=budget
