name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true
jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # tests/install clones the repository
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.12
            3.11
          cache: pip
          cache-dependency-path: requirements/*.txt
      - run: .ci/run
