#!/usr/bin/env bash
# Follows the README and the guide in empty folders outside the checkout: with the install lines
# that the pages give, and again with the packaged crates.
set -euo pipefail

root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$root/target/ci/package CARGO_PROFILE_DEV_DEBUG=false
export CARGO_INSTALL_ROOT=$work/installed PATH=$work/installed/bin:$PATH
# The guide's reader writes the threat model on their own machine. Where `CI` is set, that fails.
unset CI

# `blocks PAGE LANGUAGE [TEXT]` prints the page's blocks in that language that contain TEXT.
blocks() {
  awk -v fence="\`\`\`$2" -v text="${3:-\n}" '
    on && /^```/ { on = 0; if (index(block, text)) printf "%s", block }
    on { block = block $0 "\n" }
    $0 == fence { on = 1; block = "" }' "$root/$1"
}

# Runs the guide's commands in a new folder. $1 is a sed script that edits them first.
follow_guide() {
  cd "$(mktemp -d -p "$work")"
  blocks docs/guide.md sh 'cargo new' | sed -E "$1" | bash -ex
  cd support
  blocks docs/guide.md rust >src/main.rs
  { blocks docs/guide.md sh overwrite && blocks docs/guide.md sh 'cargo install'; } | sed -E "$1" | bash -ex
  diff threat-model.md "$root/tests/guide/threat-model.md"
}

# `run_readme NAME` runs the README's agent in a new crate, with the dependencies on stdin.
run_readme() {
  cargo new --quiet --vcs none "$work/$1"
  cd "$work/$1"
  grep -v '^\[dependencies]$' >>Cargo.toml
  blocks README.md rust 'fn main' >src/main.rs
  cargo run
}

cargo package --allow-dirty --no-verify -p guarded-tools-macros -p guarded-tools -p guarded-tools-kit -p cargo-guarded-tools
version=$(cargo pkgid -p guarded-tools | sed 's/.*[#@]//')
packages=$work/packages
mkdir "$packages"
for crate in guarded-tools guarded-tools-macros guarded-tools-kit cargo-guarded-tools; do
  tar -xzf "$CARGO_TARGET_DIR/package/$crate-$version.crate" -C "$packages"
  mv "$packages/$crate-$version" "$packages/$crate"
  test -s "$packages/$crate/LICENSE-MIT"
  test -s "$packages/$crate/LICENSE-APACHE"
done
test -s "$packages/guarded-tools/sql/postgres-1.sql"
diff -r guarded-tools-kit/src "$packages/guarded-tools-kit/src"

# A repository of the working tree, since the checkout may be shallow or have changes. Its path is
# fixed, so that cargo keeps one clone of it.
repo=$CARGO_TARGET_DIR/repo
rm -rf "$repo"
git init --quiet "$repo"
git ls-files -z | tar -c --null --files-from - | tar -x -C "$repo"
git -C "$repo" add --all --force
git -C "$repo" -c user.name=CI -c user.email=ci@localhost commit --quiet --message 'The working tree'
export REPO=file://$repo

# A new project would take whatever the registry lists at that moment, which can change between two
# commands. These see only the versions in our Cargo.lock.
config=$work/.cargo/config.toml
mkdir "$work/.cargo"
cargo vendor --locked "$CARGO_TARGET_DIR/vendor" >"$config" 2>"$work/log" || { cat "$work/log" >&2; exit 1; }

echo '== The guide, from git'
# `cargo install --git` reads no project's configuration by itself.
follow_guide "s|^cargo install|& --debug --config $config|"
sed -i 's/^    till\.pay(/    fs::remove_file("refunds.csv")?;\n&/' src/main.rs
if cargo guarded-tools check >report 2>&1; then exit 1; fi
grep 'tool .refund. reaches files' report

echo '== The README, with its install line'
ln -s "$root" "$work/guarded-tools"
run_readme from-readme < <(blocks README.md toml)

# What a user builds: few crates, one syn, no async runtime.
crates=$(cargo tree --prefix none --edges normal,build | tail -n +2 | cut -d' ' -f1,2 | sort -u)
echo "$crates"
(($(wc -l <<<"$crates") <= 32))
(($(grep -c '^syn ' <<<"$crates") == 1))
(($(grep -cE '^(tokio|async-std|smol|async-executor) ' <<<"$crates") == 0))

# A package names the other packages by version, so they stand in for the registry's.
cat >>"$config" <<EOF
[patch.crates-io]
guarded-tools = { path = "$packages/guarded-tools" }
guarded-tools-macros = { path = "$packages/guarded-tools-macros" }
EOF

echo '== The guide and the README, from the packages'
follow_guide "s|^cargo add ([a-z-]+) --git [^ ]+|cargo add --path $packages/\\1|
  s|^cargo install .*|cargo install --debug --force --path $packages/cargo-guarded-tools|"
run_readme from-package < <(blocks README.md toml | sed "s|\.\./guarded-tools/|$packages/|")
