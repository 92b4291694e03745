name: Payments whose replies get lost
description: >
  The server takes each payment, but one reply in ten is lost on the way back.
  A client that never retries reports failures that were not. One that retries
  blindly pays twice. An idempotency key lets the server recognise the retry,
  if it keeps keys as this one does. This stops applying when requests fail
  before the server acts on them: try --fault reset:share=10%.
body: {"amount": 25}
rate: 100
duration: 6s
fault: lose-reply:share=10%
retry:
  - none
  - full:base=100ms,unsafe=true,label=blind
  - full:base=100ms,idempotency-key=true,label=keyed
