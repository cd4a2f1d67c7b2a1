# Fails when the bot breaks, or is not shown to play as well as it did before this change.
name: razz

on: [push, pull_request]

permissions:
  contents: read

jobs:
  bot:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        if: hashFiles('**/*.py') != ''
        with:
          python-version: "3.12"
      - name: Install Python packages
        # Only what the project depends on: a copy of the project itself would give the baseline today's code.
        run: |
          if [ -f requirements.txt ]; then python3 -m pip install -r requirements.txt; fi
          if [ -f pyproject.toml ]; then
            python3 - > "$RUNNER_TEMP/dependencies.txt" <<'PYTHON'
          import tomllib
          with open("pyproject.toml", "rb") as file:
              print(*tomllib.load(file).get("project", {}).get("dependencies", []), sep="\n")
          PYTHON
            python3 -m pip install -r "$RUNNER_TEMP/dependencies.txt"
          fi
      - run: npm install
      - run: npm test
      - run: npx --no -- razz doctor experiment.yaml
      - name: Compare with the version before
        env:
          # Small losses can add up from one commit to the next. To stop that, name a tag here.
          BASELINE: ""
          BEFORE_PUSH: ${{ github.event_name == 'push' && github.event.before || '' }}
          MAIN_BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          if [ -n "$BASELINE" ]; then
            baseline=$BASELINE
          elif [ -z "$BEFORE_PUSH" ]; then
            # A pull request is checked out as a merge. Its first parent is the same code without the change.
            baseline=$(git cat-file commit HEAD | sed -n '2s/^parent //p')
          elif [ -z "${BEFORE_PUSH//0/}" ]; then
            # A new branch has no commit before it.
            baseline=$MAIN_BRANCH
          else
            baseline=$BEFORE_PUSH
          fi
          if [ -z "$baseline" ] || ! git fetch --quiet --no-tags --depth=1 origin "$baseline"; then
            echo "The baseline \"$baseline\" cannot be fetched, so there is no verdict."
            exit 2
          fi
          # Empty if this change adds the project.
          project=$(git ls-tree FETCH_HEAD experiment.yaml; git grep -l razz-arena FETCH_HEAD -- package.json || true)
          if [ -z "$BASELINE" ] && { [ -z "$project" ] || [ "$(git rev-parse FETCH_HEAD)" = "$(git rev-parse HEAD)" ]; }; then
            echo "There is no earlier version of the bot to compare with."
          else
            npx --no -- razz compare experiment.yaml --bot mine --baseline git:FETCH_HEAD --max-time 5m
          fi
