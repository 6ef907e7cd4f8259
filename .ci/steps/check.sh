#!/usr/bin/env bash
# `cargo guarded-tools check` on its fixtures, on every example and on small projects.
set -euo pipefail

# One at a time, since they wait for each other's builds.
cargo test --locked -p cargo-guarded-tools --test check -- --test-threads=1 --nocapture
