# Fails when the bot breaks, or plays worse than it did before this change.
name: razz

on: [push, pull_request]

permissions:
  contents: read

jobs:
  bot:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install
      - run: npm test
      - run: npx --no -- razz doctor experiment.yaml
      - name: Compare with the version before
        env:
          # Small losses can add up from one commit to the next. To stop that, name a tag here.
          BASELINE: ${{ github.event.pull_request.base.sha || github.event.before }}
          MAIN_BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          # The clone is shallow, so the baseline is fetched. A new branch has no commit before it, and a forced push
          # may have lost it: then the main branch stands in, which on the first push is this very commit.
          git fetch --quiet --depth=1 origin "$BASELINE" 2>/dev/null || git fetch --quiet --depth=1 origin "$MAIN_BRANCH"
          if [ "$(git rev-parse FETCH_HEAD)" = "$(git rev-parse HEAD)" ] ||
            ! git cat-file -e FETCH_HEAD:./experiment.yaml 2>/dev/null; then
            echo "There is no earlier version of the bot to compare with."
          else
            npx --no -- razz compare experiment.yaml --bot mine --baseline git:FETCH_HEAD \
              --max-time 5m --on-undecided pass
          fi
