#!/usr/bin/env bash
# Imports real, awkward and hostile listings and two live servers, then compiles and calls them all.
set -euo pipefail

root=$PWD
servers=$root/target/ci/import-servers
out=$root/target/ci/import
workspace=(--locked --workspace --all-features)

cargo build "${workspace[@]}" --bin cargo-guarded-tools --example gateway
python3 -m venv "$servers/python"
"$servers/python/bin/pip" install -q --disable-pip-version-check mcp-server-git==2026.10.19
export PATH=$root/target/debug:$servers/python/bin:$servers/node_modules/.bin:$PATH
npm install --prefix "$servers" --silent --ignore-scripts --no-audit --no-fund --prefer-offline \
  @modelcontextprotocol/server-filesystem@2026.8.31

rm -rf "$out"
mkdir -p "$out/gateway" "$out/manual/src"

# If these differ, the gateway's module is stale: run the script without an argument.
examples/gateway/regenerate.sh "$out/gateway"
diff examples/gateway/imported.rs "$out/gateway/imported.rs"
diff examples/gateway/listing.json "$out/gateway/listing.json"

cd "$out"

# `import MODULE NAME ARGUMENTS…` writes a module, and adds the agent from its header to mod.rs.
import() {
  printf '%s: ' "$1"
  cargo guarded-tools import --name "$2" --save "$1.json" "${@:3}" >"$1.rs"
  rustfmt --edition 2024 --check "$1.rs"
  cat >>mod.rs <<RUST
#[path = "$out/$1.rs"]
mod $1_module;
pub mod $1 {
    use super::$1_module::$2;
    use guarded_tools::{agent, mcp};
$(sed -n '/^\/\/     #\[agent(/,/^$/s/^\/\///p' "$1.rs")
    pub fn agent(client: mcp::Client) -> impl guarded_tools::Agent {
        Assistant { ${2,}: $2::new(client) }
    }
}
RUST
}

for listing in "$root"/../shared/mcp-tools/*.json "$root"/tests/import/listings/*.json; do
  name=$(basename "$listing" .json)
  import "$name" "${name^}" --file "$listing"
done
import live_filesystem Filesystem --trust-hints --only read_text_file,read_media_file,create_directory \
  -- mcp-server-filesystem .
import live_git Git --trust-hints --only git_diff_staged,git_add -- mcp-server-git
cargo guarded-tools import --check "$root/../shared/mcp-tools/git.json" -- mcp-server-git

# A reviewer deletes an argument from each.
perl -0pi -e 's/#\[arg\([^\]]*\)\]\s*tail: [^,]*,//; s/\.arg\("tail", tail\)//' live_filesystem.rs
perl -0pi -e 's/#\[arg\([^\]]*\)\]\s*context_lines: [^,]*,//; s/\.arg\("context_lines", context_lines\)//' live_git.rs

# The manual's command and program, as the page has them.
cd manual
block() { awk -v fence="\`\`\`$1" '$0 == fence && !n++ { on = 1; next } /^```/ { on = 0 } on' "$root/docs/import.md"; }
block sh | sed -n '/^cargo guarded-tools import/,$p' | bash -e
block rust,ignore >src/main.rs

cd "$root"
export IMPORTED=$out GATEWAY=$root/target/debug/examples/gateway
# Both targets deny every warning.
cargo clippy "${workspace[@]}" --test modules --bin manual
cargo test "${workspace[@]}" --test modules -- --nocapture
git init --quiet "$out/repo"
touch "$out/repo/notes.txt"
(cd "$out/repo" && echo y | "$root/target/debug/manual")
test "$(git -C "$out/repo" ls-files)" = notes.txt
