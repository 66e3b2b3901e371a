#!/bin/sh
# Formats the files given, when the slot format_on_edit is set. Yours to edit: `harness init` approves a change.
# `harness gate format` runs the formatter that the file's package has chosen, unless its settings leave the file out.
{% if plain %}

# For a teammate on harness 0.1, which has no `gate format`.
format_plainly() (
  PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH"
  case $1 in
{% for suffixes, command in plain %}
    {{ suffixes }}) {{ command }} "$1" ;;
{% endfor %}
  esac
)

{% endif %}
for file in "$@"; do
  case $file in
    {{ patterns }}) harness gate format "$file"{{ ' || [ $? = 1 ] || format_plainly "$file"' if plain else "" }} ;;
    *) ;;
  esac
done
