name: Twenty-five clients write to one row
description: >
  The experiment from AWS's "Exponential Backoff And Jitter". Each client must
  win one write under optimistic locking, and gets 409 when another wins first.
  Clients that wait in step collide again.
herd: 25
drain: 40s
fault: contention:leg=10ms,sd=2ms
retry:
  - fixed:delay=0s,on=409,retries=unlimited,label=immediate
  - exponential:base=10ms,cap=2s,on=409,retries=unlimited
  - equal:base=10ms,cap=2s,on=409,retries=unlimited
  - full:base=10ms,cap=2s,on=409,retries=unlimited
  - decorrelated:base=5ms,cap=2s,on=409,retries=unlimited
