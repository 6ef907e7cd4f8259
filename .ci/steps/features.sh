#!/usr/bin/env bash
# Features, ours and serde_json's: each builds alone, and none changes a verdict.
set -euo pipefail

cargo clippy -p guarded-tools --no-default-features -- -D warnings
features=$(sed -n '/^\[features\]/,/^\[[a-z]/s/^\([a-z_-]*\) = .*/\1/p' guarded-tools/Cargo.toml)
for feature in $features; do
  cargo clippy -p guarded-tools --no-default-features --features "$feature" -- -D warnings
done

# The default members' features unify, dev-dependencies included, in a newcomer's first two commands.
crates=$(cargo tree --locked --edges normal,build,dev --prefix none)
grep -q '^rusqlite ' <<<"$crates"
if grep -E '^(sqlx|tokio|rmcp|jsonschema) ' <<<"$crates"; then exit 1; fi

RUSTDOCFLAGS='-D warnings' cargo doc -p guarded-tools --no-deps
RUSTDOCFLAGS='-D warnings' cargo doc -p guarded-tools --no-deps --all-features

# Any crate in a user's build can switch these on.
cargo test -p guarded-tools-tests --test input --test tools --test threat_model \
  --features thorough,serde_json/arbitrary_precision,serde_json/preserve_order
