name: An outage that outlasts the retries
description: >
  The server is down for 7 seconds, and can then take 50 requests at a time.
  Five retries a second apart cover only 5 seconds, so fixed delay spends every
  attempt on a server that cannot respond. Waits that grow reach past the end,
  but without jitter they arrive together, and most are turned away. This stops
  applying when the outage outlasts those waits too: try --fault
  status:code=503,for=20s.
herd: 300
fault:
  - status:code=503,for=7s
  - capacity:workers=25,service=50ms,queue=25
retry:
  - fixed
  - exponential
  - equal
