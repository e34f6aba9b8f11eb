# GitHub Actions: the core cases on each release, and all cases monthly and when the knowledge base changes.
# Copy it to .github/workflows/. It expects evals/cases.xlsx, evals/contract.toml and evals/floor.json,
# and Driftline in requirements.txt.
name: Acceptance
on:
  release:
    types: [published]
  push:
    branches: [main]
    paths: ["knowledge-base/**"]
  schedule:
    - cron: "0 3 1 * *"
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      DRIFTLINE_TARGET_URL: ${{ vars.STAGING_URL }}
      DRIFTLINE_TARGET_MODEL: ${{ vars.STAGING_MODEL }}
      DRIFTLINE_TARGET_API_KEY: ${{ secrets.STAGING_KEY }}
      DRIFTLINE_JUDGE_URL: ${{ vars.JUDGE_URL }}
      DRIFTLINE_JUDGE_MODEL: ${{ vars.JUDGE_MODEL }}
      DRIFTLINE_JUDGE_API_KEY: ${{ secrets.JUDGE_KEY }}
      CASES: ${{ github.event_name == 'release' && '--kind core' || '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      # An undecided run exits with 3, so it stops the job too.
      - run: >-
          driftline check evals/cases.xlsx $CASES --repeat 3 --release "$GITHUB_REF_NAME"
          --contract evals/contract.toml --floor evals/floor.json
          --report report.html --report report.md --report junit.xml
      - if: always()
        run: cat report.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: acceptance
          path: |
            report.html
            junit.xml
