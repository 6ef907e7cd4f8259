#!/usr/bin/env bash
# Node judges the patterns that schemas export. The `providers` step lints the script.
set -euo pipefail

mkdir -p target/ci
export PATTERNS=$PWD/target/ci/patterns.jsonl
cargo build --workspace --all-features --example oracle_patterns
target/debug/examples/oracle_patterns >"$PATTERNS"
node --test tests/oracles/patterns.test.mjs
