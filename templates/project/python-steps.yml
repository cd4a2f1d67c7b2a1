- uses: actions/setup-python@v6
  with: { python-version: "3.12" }
- run: if [ -f requirements.txt ]; then python3 -m pip install -r requirements.txt; fi
# Only what the project depends on: an installed copy of the project would give the baseline today's code.
- run: |
    [ -f pyproject.toml ] || exit 0
    python3 -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb")).get("project", {}).get("dependencies", []), sep="\n")' > "$RUNNER_TEMP/dependencies.txt"
    python3 -m pip install -r "$RUNNER_TEMP/dependencies.txt"
