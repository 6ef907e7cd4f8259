#!/usr/bin/env bash
# `cargo guarded-tools check` on its fixtures, on every example and on small projects.
set -euo pipefail

# With the workspace's features the command is built already. The tests wait for each other's
# builds, so they run one at a time.
cargo test --locked --workspace --all-features --test check -- --test-threads=1 --nocapture
