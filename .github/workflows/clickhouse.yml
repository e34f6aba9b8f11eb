name: ClickHouse server

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

jobs:
  tests:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: one node
            cluster: ""
            tests: tests/sql tests/evaluator
          - name: two shards
            cluster: two_shards
            tests: tests/sql tests/evaluator/api tests/evaluator/metrics tests/evaluator/operations tests/evaluator/sessions
    env:
      COMPOSE_FILE: tests/sql/cluster/compose.yml
      DRIFTLINE_TEST_STORE_URL: http://127.0.0.1:8123
      DRIFTLINE_TEST_STORE_CLUSTER: ${{ matrix.cluster }}
      TESTS: ${{ matrix.tests }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: docker compose up --detach --wait
      - run: make test ARGS="$TESTS"
      - run: make test-slow ARGS="tests/sql tests/evaluator/operations"
      - if: failure()
        run: docker compose logs --tail 200
