# Herds of fixed-delay and of jittered clients meet the same bursts of 500 and
# 429, each in a lane of its own. Watch them at http://127.0.0.1:8081/
name: stampede

x-stampede: &stampede
  image: stampede:local
  read_only: true
  cap_drop: [ALL]
  stop_grace_period: 3s

x-clients: &clients
  <<: *stampede
  pull_policy: never
  depends_on:
    server:
      condition: service_healthy

services:
  server:
    <<: *stampede
    build: .
    pull_policy: build
    command:
      - serve
      - --listen=:8080
      - --admin=:8081
      - --lane=fixed
      - --lane=jittered
      - --fault=status:code=500,for=2.5s,every=20s
      - --fault=status:code=429,retry-after=1s,at=9.5s,for=2s,every=20s
      - --fault=capacity:workers=40,service=50ms,queue=40
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:8081:8081
    healthcheck:
      test: [CMD, /stampede, run, "127.0.0.1:8081/healthz", --calls=1, --quiet]
      interval: 2s
      timeout: 2s
      retries: 15

  fixed:
    <<: *clients
    command: run server:8080/fixed --retry fixed:delay=1s,retries=6 --herd 400 --herd-every 10s -d 24h --quiet

  jittered:
    <<: *clients
    command: run server:8080/jittered --retry full:base=2s,cap=3s,retries=6 --herd 400 --herd-every 10s -d 24h --quiet
