#!/usr/bin/env bash
# Keeps the benchmarks building and their results right. It times nothing: see docs/figures.md.
set -euo pipefail

cd tests/bench
export CARGO_TARGET_DIR=../../target/ci/bench
cargo fmt --check
cargo clippy --locked --all-targets -- -D warnings
for benchmark in calls lookup scaling; do
  cargo run --locked --quiet --bin "$benchmark" -- --smoke >/dev/null
done
