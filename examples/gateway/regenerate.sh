#!/usr/bin/env bash
# Imports the `files` server again, without its `remove_file`, into this folder or the one given.
set -euo pipefail
out=$(realpath "${1:-$(dirname "$0")}")
cd "$(dirname "$0")/../.."

cargo build --workspace --all-features --bin cargo-guarded-tools --example files
module=$(target/debug/cargo-guarded-tools guarded-tools import --name Files --trust-hints \
  --only list_files,read_file,read_image,search_files,write_file,apply_changes --save "$out/listing.json" \
  -- target/debug/examples/files examples/gateway --write)
printf '%s\n' "$module" >"$out/imported.rs"
