#!/usr/bin/env bash
# The providers' own SDKs judge our definitions, fixtures and results. No hosted API is called.
set -euo pipefail

root=$PWD
work=$root/target/ci/providers
mkdir -p "$work"
export EXPORT=$work/export.json PYTHONDONTWRITEBYTECODE=1
cargo build --workspace --all-features --example oracle_export
target/debug/examples/oracle_export >"$EXPORT"

python3 -m venv "$work/venv"
bin=$work/venv/bin
"$bin/pip" install --quiet --disable-pip-version-check -r tests/oracles/requirements.txt
"$bin/ruff" check --no-cache tests/oracles
"$bin/ruff" format --no-cache --check tests/oracles
"$bin/mypy" --strict --cache-dir "$work/mypy" tests/oracles
"$bin/python" -m unittest discover --start-directory tests/oracles

# Node looks for packages beside the script. `openai` asks for Node 22, but this part runs on 20.
cp tests/oracles/*.mjs "$work"
(
  cd "$work"
  echo '{"private": true}' >package.json
  npm install --silent --no-audit --no-fund --ignore-scripts \
    openai@7.79.0 eslint@10.17.0 @eslint/js@10.0.1
  npx --no-install eslint ./*.mjs
  node --test openai.test.mjs
)

# The same tests with serde_json's features the other way round. The workspace cannot switch
# `preserve_order` off, so they get a package of their own.
mkdir -p "$work/features"
cp Cargo.lock "$work/features"
cat >"$work/features/Cargo.toml" <<TOML
[workspace]

[package]
name = "provider-features"
edition = "2024"

[features]
default = ["thorough"]
thorough = []

[[test]]
name = "provider"
path = "$root/tests/behaviour/provider/main.rs"

[dependencies]
fastrand = "2"
guarded-tools = { path = "$root/guarded-tools", default-features = false }
serde_json = { version = "1", features = ["arbitrary_precision"] }

[profile.dev]
debug = false
TOML
cargo test --quiet --manifest-path "$work/features/Cargo.toml" --target-dir "$root/target"
