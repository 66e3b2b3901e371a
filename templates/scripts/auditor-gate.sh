#!/bin/sh
# Has a second model review the staged changes, and exits 1 without a pass. It costs a model request,
# so the commit gate does not run it: call it from a pre-push hook or from CI.
[ $# -gt 0 ] || set -- --staged
exec "$HOME/.local/share/harness/bin/harness" review "$@"
