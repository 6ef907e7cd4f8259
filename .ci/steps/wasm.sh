#!/usr/bin/env bash
# Runs a session on wasm32-unknown-unknown in Node.
set -euo pipefail

work=$PWD/target/ci/wasm
# The target's standard library only fits the compiler that it comes with.
if [[ ! -x $work/rust/bin/rustc ]]; then
  micromamba create -q -y -p "$work/rust" -c conda-forge rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
fi

cd tests/wasm
export CARGO_TARGET_DIR=$work/target PATH=$work/rust/bin:$PATH
cargo fmt --all --check
cargo clippy --locked --target wasm32-unknown-unknown -- -D warnings
cargo clippy --locked --package bindgen -- -D warnings
cargo build --locked --target wasm32-unknown-unknown
cargo run --locked --package bindgen -- \
  "$CARGO_TARGET_DIR/wasm32-unknown-unknown/debug/guarded_tools_wasm_tests.wasm" "$work/bindings"

# Node exits quietly if a promise never settles, so the result is what counts.
run='require(process.argv[1]).run().then(console.log)'
timeout 60 node --eval "$run" "$work/bindings/guarded_tools_wasm_tests.js" | grep '^1 passed'
