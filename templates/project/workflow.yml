# Fails when the bot breaks, gets twice as slow, or plays worse against any opponent than it did before this change.
name: razz

on: [push, pull_request]

permissions:
  contents: read

jobs:
  bot:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: { fetch-depth: 0 }
      - uses: actions/setup-node@v6
        with: { node-version: 22 }
      - run: npm install
      - run: npm test
      - run: npx --no -- razz doctor experiment.yaml
      # Small losses can add up from one commit to the next. To stop that, name a tag: --baseline git:v1
      - run: >-
          npx --no -- razz compare experiment.yaml six.yaml --baseline ci --each --max-slowdown 2 --max-time 5m
          --markdown "$GITHUB_STEP_SUMMARY" --junit razz.xml
