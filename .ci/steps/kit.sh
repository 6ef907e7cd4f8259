#!/usr/bin/env bash
# The kit's sandbox under the real bubblewrap, the `coder` example, and the benchmarks' results.
set -euo pipefail

if ! command -v bwrap >/dev/null || ! command -v rg >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq bubblewrap ripgrep
fi

workspace=(--locked --workspace --all-features)
cargo clippy "${workspace[@]}" --test sandbox -- -D warnings
cargo test "${workspace[@]}" --test sandbox
cargo test "${workspace[@]}" --example coder -- --ignored
cargo build "${workspace[@]}" --example ratios
target/debug/examples/ratios --smoke

# The kit without its sandbox, and its documentation.
cargo clippy --locked -p guarded-tools-kit --features files -- -D warnings
RUSTDOCFLAGS='-D warnings' cargo doc --locked -p guarded-tools-kit --features sandbox --no-deps
