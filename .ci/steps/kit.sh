#!/usr/bin/env bash
# The kit's sandbox under the real bubblewrap, the `coder` and `ops` examples, and the benchmarks' results.
set -euo pipefail

if ! command -v bwrap >/dev/null || ! command -v rg >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq bubblewrap ripgrep
fi

workspace=(--locked --workspace --all-features)
cargo clippy "${workspace[@]}" --test sandbox -- -D warnings
cargo test "${workspace[@]}" --test sandbox
cargo test "${workspace[@]}" --example coder --example ops -- --ignored
cargo build "${workspace[@]}" --example ratios
target/debug/examples/ratios --smoke

# Each part of the kit alone, and its documentation.
for feature in files web sqlite postgres; do
  cargo clippy --locked -p guarded-tools-kit --features "$feature" -- -D warnings
done
RUSTDOCFLAGS='-D warnings' cargo doc --locked -p guarded-tools-kit --all-features --no-deps
