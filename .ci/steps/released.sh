#!/usr/bin/env bash
# Runs the examples in the last release's README and docs, from git, against today's library.
# Exactly those must fail that CHANGELOG.md lists under "Outdated examples", as "- page: heading".
set -euo pipefail

release=83508f5
root=$PWD
work=$root/target/ci/released
rm -rf "$work"
mkdir -p "$work"
git archive "$release" README.md docs | tar -x -C "$work"

awk '/^#/ { on = !seen && $0 == "### Outdated examples"; seen += on } on && sub(/^- /, "")' CHANGELOG.md |
  sort -u >"$work/outdated"
(cd "$work" && awk -v work="$work" -f "$root/tests/released/sections.awk" outdated README.md docs/*.md >examples.rs)

# With the whole workspace selected, cargo reuses what the other tests have built.
RELEASED_EXAMPLES=$work/examples.rs RUSTDOC=$root/tests/released/rustdoc.sh RUSTDOCFLAGS='--cfg released' \
  cargo test --locked --workspace --all-features --doc >"$work/log" 2>&1 || true

# The sections in which an example ended with a verdict that matches $1.
sections() {
  sed -nE "s/^test .* - Released([0-9]+) .* \.\.\. ($1)\$/\1/p" "$work/log" |
    awk -F '\t' 'NR == FNR { name[$1] = $2; next } { print name[$1] }' "$work/index" - | sort -u
}

if ! diff <(cut -f2 "$work/index" | sort -u) <(sections 'ok|FAILED') >"$work/missed"; then
  cat "$work/log" "$work/missed"
  echo "the examples marked '<' did not run" >&2
  exit 1
fi
if ! diff "$work/outdated" <(sections FAILED) >"$work/surprises"; then
  cat "$work/log" "$work/surprises"
  echo "'>' fails and is not in CHANGELOG.md's outdated examples; '<' is there, and passes or does not exist" >&2
  exit 1
fi
echo "release $release: $(grep -cE ' - Released.* ok$' "$work/log") examples pass; sections that are outdated: $(wc -l <"$work/outdated")"
