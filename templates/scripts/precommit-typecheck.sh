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
  harness gate types "$folder" "$command" || status=1
}

{% for package, inner in checks %}
check {{ package.folder | shell }} {{ package.typecheck | shell }}{% for folder in inner %} {{ (":!" ~ folder) | shell }}{% endfor %}

{% endfor %}
exit $status
