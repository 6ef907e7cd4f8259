#!/usr/bin/env bash
# The `approvals` example in headless Chromium. It leaves pictures in target/ci/browser/checks/screenshots.
set -euo pipefail

tools=$PWD/target/ci/browser
node=$PWD/target/ci/node
export APPROVALS=$PWD/target/debug/examples/approvals

cargo build --workspace --all-features --example approvals

if ! command -v chromium >/dev/null || ! command -v curl >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    chromium curl fonts-dejavu-core
fi
CHROMIUM=$(command -v chromium)
export CHROMIUM

# Node 22 runs TypeScript as it is.
if [[ ! -x $node/bin/node ]]; then
  micromamba create -q -y -p "$node" -c conda-forge nodejs=22.22.3
fi
export PATH=$node/bin:$PATH

# Node looks for packages beside a script, so the scripts run from a copy.
mkdir -p "$tools/checks"
cp -R tests/browser/. "$tools/checks"
cd "$tools/checks"
npm ci --ignore-scripts --no-audit --no-fund --prefer-offline

node_modules/.bin/eslint .
node_modules/.bin/tsc

timeout 600 node approvals.test.ts
