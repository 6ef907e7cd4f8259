#!/usr/bin/env bash
# A new project runs the README's example, from the packaged crates and from a git URL.
set -euo pipefail

root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$root/target/ci/package

# `project NAME DEPENDENCY` makes a crate whose whole source is the README's first Rust block.
project() {
  cargo new --quiet --vcs none "$work/$1"
  echo "guarded-tools = $2" >>"$work/$1/Cargo.toml"
  awk '/^```rust/ && !n++ { on = 1; next } /^```/ { on = 0 } on' "$root/README.md" >"$work/$1/src/main.rs"
  cd "$work/$1"
}

cargo package --allow-dirty --no-verify -p guarded-tools-macros -p guarded-tools
version=$(cargo pkgid -p guarded-tools | sed 's/.*[#@]//')
for crate in guarded-tools guarded-tools-macros; do
  tar -xzf "$CARGO_TARGET_DIR/package/$crate-$version.crate" -C "$work"
  test -s "$work/$crate-$version/LICENSE-MIT"
  test -s "$work/$crate-$version/LICENSE-APACHE"
done

project from-package "{ path = \"../guarded-tools-$version\" }"
printf '[patch.crates-io]\nguarded-tools-macros = { path = "../guarded-tools-macros-%s" }\n' "$version" >>Cargo.toml
cargo run

project from-git "{ git = \"file://$root\" }"
cargo run

# What a user builds: few crates, one syn, no async runtime.
crates=$(cargo tree --prefix none --edges normal,build | tail -n +2 | cut -d' ' -f1,2 | sort -u)
echo "$crates"
(($(wc -l <<<"$crates") <= 25))
(($(grep -c '^syn ' <<<"$crates") == 1))
(($(grep -cE '^(tokio|async-std|smol|async-executor) ' <<<"$crates") == 0))
