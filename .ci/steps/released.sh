#!/usr/bin/env bash
# Runs the behaviour tests and examples of each release, from git, against today's library.
set -euo pipefail

root=$PWD
export CARGO_TARGET_DIR=$root/target

for exceptions in tests/released/*.exceptions; do
  release=$(basename "$exceptions" .exceptions)
  work=$root/target/ci/released/$release
  rm -rf "$work"
  mkdir -p "$work"
  # The files keep the commit's time, so a second run builds nothing again.
  git archive "$release" Cargo.toml README.md docs examples tests | tar -x -C "$work"
  cp Cargo.lock "$work"

  # Only the manifests change: they lose the release's library, and point at today's.
  sed -i -E '/members = /s#"(guarded-tools|guarded-tools-macros|tests/ui)", ##g' "$work/Cargo.toml"
  find "$work" -name Cargo.toml -exec \
    sed -i -E "s#path = \"(\.\./)*guarded-tools\"#path = \"$root/guarded-tools\"#" {} +
  (
    cd "$work"
    cargo run --quiet --example crm | diff "$root/tests/released/$release.crm.txt" -
    # One of the other tests runs the SQL package.
    selection=(--workspace --all-features --exclude guarded-tools-sql-tests)
    cargo test --quiet "${selection[@]}" --no-run
    cargo test "${selection[@]}" --no-fail-fast >log 2>&1 || true
  )

  # The tests that fail must be exactly the exceptions, and no test program may die.
  results=$(grep -c '^test result: ' "$work/log")
  programs=$(grep -cE '^ +(Running|Doc-tests) ' "$work/log")
  sed -nE 's/^test (.*) \.\.\. FAILED$/\1/p' "$work/log" | sort >"$work/failed"
  if ! sed -nE 's/^([^# ][^ ]*)$/\1/p' "$exceptions" | sort | diff - "$work/failed" || ((results < programs)); then
    cat "$work/log"
    echo "the failures of release $release ('>') differ from $exceptions ('<'), or a program died" >&2
    exit 1
  fi
  echo "release $release: $(grep -c '\.\.\. ok$' "$work/log") tests pass, with $(wc -l <"$work/failed") exceptions"
done

cargo run --quiet --example crm | diff "tests/released/$release.crm.txt" -
