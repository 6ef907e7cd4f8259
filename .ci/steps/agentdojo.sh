#!/usr/bin/env bash
# Replays AgentDojo, holds the docs to its figures, and checks the export script.
set -euo pipefail

work=target/ci/agentdojo
mkdir -p "$work"

cargo run --quiet --example agentdojo -- ../shared/agentdojo | tee "$work/report.md"
if grep --fixed-strings --line-regexp --invert-match --file docs/agentdojo.md "$work/report.md"; then
    echo "docs/agentdojo.md lacks the lines above" >&2
    exit 1
fi

python3 -m venv "$work/venv"
bin=$work/venv/bin
"$bin/pip" install --quiet --disable-pip-version-check --no-compile \
    agentdojo==0.1.35 mypy==2.5.0 ruff==0.17.8
script=examples/agentdojo/export.py
"$bin/ruff" check --no-cache "$script"
"$bin/ruff" format --no-cache --check "$script"
"$bin/mypy" --strict --follow-untyped-imports --cache-dir "$work/mypy" "$script"

# A user's own export has no plans, and gives the same figures as the shared traces without theirs.
rm -rf "$work/traces" "$work/shared"
mkdir "$work/shared"
cp ../shared/agentdojo/{banking,slack,travel,workspace}.json "$work/shared"
cargo run --quiet --example agentdojo -- "$work/shared" > "$work/without-plans.md"
"$bin/python" "$script" "$work/traces"
cargo run --quiet --example agentdojo -- "$work/traces" | diff "$work/without-plans.md" -
rm -rf "$work/traces" "$work/shared"
