#!/usr/bin/env bash
# The MCP server against the official Python and TypeScript clients, the conformance suite and load.
set -euo pipefail

tools=$PWD/target/ci/mcp
node=$PWD/target/ci/node
files=$PWD/target/debug/examples/files
fixture=$PWD/target/debug/mcp-fixture

cargo build --workspace --all-features --example files --bin mcp-fixture

# The conformance suite needs Node 22, which also runs TypeScript as it is.
if [[ ! -x $node/bin/node ]]; then
  micromamba create -q -y -p "$node" -c conda-forge nodejs=22.22.3
fi
python3 -m venv "$tools/python"
export PATH=$node/bin:$tools/python/bin:$PATH

# Node looks for packages beside a script, so the scripts run from a copy.
mkdir -p "$tools/checks"
cp -R tests/mcp/. "$tools/checks"
cd "$tools/checks"
pip install -q --disable-pip-version-check -r requirements.txt
npm ci --ignore-scripts --no-audit --no-fund --prefer-offline

ruff check client.py
ruff format --check client.py
mypy --strict client.py
node_modules/.bin/eslint .
node_modules/.bin/tsc

timeout 300 python client.py "$files"
timeout 300 node client.ts "$files" "$fixture"
timeout 300 node conformance.ts "$fixture"
timeout 900 node load.ts "$fixture"
