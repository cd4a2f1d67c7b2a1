#!/usr/bin/env bash
# Installs the package outside the checkout in each way that users do, and uses it there. It checks the last commit.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
quiet=(--prefer-offline --no-audit --no-fund --loglevel=error)

tarball=$work/$(cd "$root" && npm pack --silent --pack-destination "$work" | tail -n 1)
if tar -tzf "$tarball" | grep -Ev '^package/(dist/.*\.(js|css|d\.ts)|dist/LICENSES.txt|(bots|clients|templates|docs)/.*|razz.schema.json|package.json|README.md|LICENSE)$'; then
  echo "The package holds the files above, which users do not need." >&2
  exit 1
fi

if tar -tzf "$tarball" | grep '^package/dist/cli/.*\.d\.ts$'; then
  echo "The package holds types that are no part of the public API." >&2
  exit 1
fi

# Makes a project with a TypeScript bot, and goes into it.
project() {
  mkdir "$work/$1" && cd "$work/$1"
  echo '{ "private": true, "type": "module" }' >package.json
  echo '{ seed: 1, hands: 10k, bots: [./mine.ts, "builtin:tight"] }' >experiment.yaml
  cat >mine.ts <<'BOT'
import { defineBot, lowOf, rankOf, type View } from "razz-arena";

export function isRough(view: View): boolean {
  // @ts-expect-error A card is no rank.
  return view.cards[0]! > 40 && rankOf(view.cards[0]!) > 8;
}

export default defineBot(() => ({ act: (view) => (view.street > 4 && view.low <= lowOf("87654") ? "raise" : "call") }));
BOT
  cat >main.ts <<'MAIN'
import { run, type Summary } from "razz-arena";

const summary: Summary = await run("experiment.yaml");
export const best: number | null | undefined = summary.bots[0]?.bb100;
MAIN
}

digests=()
plays() {
  digests+=("$("$1" run experiment.yaml --json | node -p 'JSON.parse(require("fs").readFileSync(0)).digest')")
}

types_resolve() {
  for pair in nodenext:nodenext preserve:bundler; do
    "$root/node_modules/.bin/tsc" --noEmit --strict --target es2023 --module "${pair%:*}" --moduleResolution "${pair#*:}" mine.ts main.ts
  done
}

project tarball
npm install "${quiet[@]}" "$tarball"
plays node_modules/.bin/razz
types_resolve
node_modules/.bin/razz init fresh >/dev/null

project global
npm install "${quiet[@]}" --global --prefix "$work/prefix" "$tarball"
plays "$work/prefix/bin/razz"

project git
npm install "${quiet[@]}" "git+file://$root#$(git -C "$root" rev-parse HEAD)"
plays node_modules/.bin/razz
types_resolve

[ "${#digests[0]}" = 16 ] && [ "${digests[*]}" = "${digests[0]} ${digests[0]} ${digests[0]}" ]
echo "The tarball, a global install and a git dependency all play to ${digests[0]}, and the types resolve."
