#!/usr/bin/env bash
# Each folder uses only those above it in docs/architecture.md, and no files form a cycle.
set -euo pipefail

cargo run --locked --quiet --package guarded-tools-layout
