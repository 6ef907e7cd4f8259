#!/usr/bin/env bash
# Keeps the benchmarks building and their results right. It times nothing: see docs/figures.md.
set -euo pipefail

cd tests/bench
export CARGO_TARGET_DIR=../../target/ci/bench
cargo fmt --check
cargo clippy --locked --all-targets --all-features -- -D warnings
for benchmark in calls evidence lookup rounds scaling stored; do
  cargo run --locked --quiet --all-features --bin "$benchmark" -- --smoke >/dev/null
done
