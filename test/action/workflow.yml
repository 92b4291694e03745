# actionlint checks an action through a workflow that uses it.
on: pull_request
jobs:
  load:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: load
        uses: ./
        with:
          scenario: load.yaml
          url: http://localhost:8080
          thresholds: |
            p99<250ms
            success>=99.9%
      - run: test -f "$RESULT"
        env:
          RESULT: ${{ steps.load.outputs.result }}
