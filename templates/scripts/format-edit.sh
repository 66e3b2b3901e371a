#!/bin/sh
# Formats the files given, when the slot format_on_edit is set. Yours to edit: `harness init` approves a change.
{% if off %}
exit 0  # off: {{ off | line }}
{% endif %}
PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH"
for file in "$@"; do
  case $file in
{% for patterns, command in formatters %}
    {{ patterns }}) {{ command }} "$file" ;;
{% endfor %}
    *) ;;
  esac
done
