#!/usr/bin/env bash
# Stands in for rustdoc, which would build every package's doctests before it applies a filter.
[[ $CARGO_PKG_NAME != guarded-tools-released ]] || exec rustdoc "$@"
