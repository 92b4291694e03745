name: Many clients write to one row
description: >
  The experiment from AWS's "Exponential Backoff And Jitter". Each client must
  win one write under optimistic locking, and gets 409 when another wins first.
  Clients that wait in step collide again, so jitter saves attempts. This stops
  applying when writers are few, and any policy will do: try --herd 2.
method: PATCH
body: {"seats": 1}
herd: 25
drain: 40s
fault: contention:leg=10ms,sd=2ms
# A write that got 409 was not performed, so it can be sent again with no key.
retry:
  - fixed:delay=0s,on=409,retries=unlimited,unsafe=true,label=immediate
  - exponential:base=10ms,cap=2s,on=409,retries=unlimited,unsafe=true
  - equal:base=10ms,cap=2s,on=409,retries=unlimited,unsafe=true
  - full:base=10ms,cap=2s,on=409,retries=unlimited,unsafe=true
  - decorrelated:base=5ms,cap=2s,on=409,retries=unlimited,unsafe=true
