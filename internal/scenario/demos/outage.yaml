name: An outage that outlasts the retries
description: >
  The server is down for 7 seconds. Five retries a second apart cover only 5 of
  them, so fixed delay spends every attempt on a server that cannot answer.
  Waits that grow reach past the end.
herd: 300
fault: status:code=503,for=7s
retry:
  - fixed
  - exponential
  - equal
