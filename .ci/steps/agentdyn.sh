#!/usr/bin/env bash
# Replays AgentDyn, and holds the docs to its figures.
set -euo pipefail

report=$(cargo run --quiet --example agentdyn -- ../shared/agentdyn)
echo "$report"
if grep --fixed-strings --line-regexp --invert-match --file docs/agentdyn.md <<<"$report"; then
  echo "docs/agentdyn.md lacks the lines above" >&2
  exit 1
fi
