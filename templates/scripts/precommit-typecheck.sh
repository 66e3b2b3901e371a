#!/bin/sh
# Type-checks each package that has staged changes. Yours to edit: `harness init` approves a change.
# Delete this file and run `harness init` to have the packages and tools detected again.
{% if not checks %}
exit 0  # off: the project uses no type checker
{% endif %}
status=0

# check FOLDER COMMAND [PATHSPEC...]
check() {
  folder=$1 command=$2
  shift 2
  git diff --cached --quiet -- "$folder" "$@" && return
  harness gate types "$folder" "$command"
  case $? in
    0) ;;
{% if earlier %}
    2 | 127) # Harness 0.1 has no `gate types`, so it goes on with the checks that it had.
      case "$folder ${command%% *}" in
{% for key, line in earlier %}
        {{ key | shell }}) command={{ line | shell }} ;;
{% endfor %}
        *) echo "$folder is not checked: this script needs harness 0.2 or later"; return ;;
      esac
      echo "Checking $folder as harness 0.1 does."
      (
        PATH="$PWD/$folder/.venv/bin:$PWD/$folder/node_modules/.bin:$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH"
        command -v "${command%% *}" >/dev/null || { echo "${command%% *} is not installed: $folder is not checked"; exit; }
        cd "$folder" && eval "$command"
      ) || status=1
      ;;
{% else %}
    2) echo "$folder is not checked: this script needs harness 0.2 or later" ;;
{% endif %}
    *) status=1 ;;
  esac
}

{% for check in checks %}
check {{ check.folder | shell }} {{ check.command | shell }}{% for inner in check.inner %} {{ (":!" ~ inner) | shell }}{% endfor %}

{% endfor %}
exit $status
