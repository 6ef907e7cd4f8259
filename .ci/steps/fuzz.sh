#!/usr/bin/env bash
# Keeps the fuzz targets compiling. Running them takes nightly and time: see fuzz/README.md.
set -euo pipefail

cd fuzz
cargo fmt --check
# Without the default feature, libFuzzer's C++ is not built.
cargo clippy --locked --no-default-features --target-dir ../target/ci/fuzz -- -D warnings
