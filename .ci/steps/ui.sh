#!/usr/bin/env bash
set -euo pipefail

# On any other compiler `cargo test` passes without comparing the snapshots.
toolchain=$(cat tests/ui/toolchain)
if [[ $(rustc --version) != "rustc $toolchain "* ]]; then
  echo "the snapshots in tests/ui belong to Rust $toolchain, not to $(rustc --version)" >&2
  exit 1
fi

cargo test --test ui -- --ignored
