#!/usr/bin/env bash
# A new project runs the README's example, from the packaged crates and with the README's install
# line. The command, installed from its package, checks it and the guide's program.
set -euo pipefail

root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$root/target/ci/package

# The README's first block in this language.
block() {
  awk -v start="^\`\`\`$1" '$0 ~ start && !n++ { on = 1; next } /^```/ { on = 0 } on' "$root/README.md"
}

# `project NAME DEPENDENCY` makes a crate whose whole source is the README's example.
project() {
  cargo new --quiet --vcs none "$work/$1"
  echo "$2" >>"$work/$1/Cargo.toml"
  block rust >"$work/$1/src/main.rs"
  cd "$work/$1"
}

cargo package --allow-dirty --no-verify -p guarded-tools-macros -p guarded-tools -p guarded-tools-kit -p cargo-guarded-tools
version=$(cargo pkgid -p guarded-tools | sed 's/.*[#@]//')
for crate in guarded-tools guarded-tools-macros guarded-tools-kit cargo-guarded-tools; do
  tar -xzf "$CARGO_TARGET_DIR/package/$crate-$version.crate" -C "$work"
  test -s "$work/$crate-$version/LICENSE-MIT"
  test -s "$work/$crate-$version/LICENSE-APACHE"
done
test -s "$work/guarded-tools-$version/sql/postgres-1.sql"
diff -r guarded-tools-kit/src "$work/guarded-tools-kit-$version/src"

project from-package "guarded-tools = { path = \"../guarded-tools-$version\" }"
printf '[patch.crates-io]\nguarded-tools-macros = { path = "../guarded-tools-macros-%s" }\n' "$version" >>Cargo.toml
cargo run

cargo install --debug --path "$work/cargo-guarded-tools-$version" --root "$work/installed" \
  --config "patch.crates-io.guarded-tools.path='$work/guarded-tools-$version'" \
  --config "patch.crates-io.guarded-tools-macros.path='$work/guarded-tools-macros-$version'"
export PATH=$work/installed/bin:$PATH
cargo guarded-tools check
(cd "$root" && cargo guarded-tools check -p guarded-tools-guide)

ln -s "$root" "$work/guarded-tools"
project from-readme "$(block toml | grep -v '^\[dependencies]$')"
cargo run

# What a user builds: few crates, one syn, no async runtime.
crates=$(cargo tree --prefix none --edges normal,build | tail -n +2 | cut -d' ' -f1,2 | sort -u)
echo "$crates"
(($(wc -l <<<"$crates") <= 32))
(($(grep -c '^syn ' <<<"$crates") == 1))
(($(grep -cE '^(tokio|async-std|smol|async-executor) ' <<<"$crates") == 0))
