#!/bin/sh
# Type-checks each package that has staged changes. Yours to edit: `harness init` approves a change.
# Delete this file and run `harness init` to have the packages and tools detected again.
{% if off %}
exit 0  # off: {{ off | line }}
{% endif %}
status=0

# check FOLDER COMMAND [PATHSPEC...]
check() {
  folder=$1 command=$2
  shift 2
  git diff --cached --quiet -- "$folder" "$@" && return
  (
    PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH"
    cd "$folder" || exit
    PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH"
    command -v "${command%% *}" >/dev/null || { echo "${command%% *} is not installed: $folder is not checked"; exit; }
    eval "$command"
  ) || status=1
}

{% for check in checks %}
{{ "# fails already: " if check.fails and not off else "" }}check {{ check.folder | shell }} {{ check.command | shell }}{% for inner in check.inner %} {{ (":!" ~ inner) | shell }}{% endfor %}

{% endfor %}
exit $status
