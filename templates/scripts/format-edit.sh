#!/bin/sh
# Formats the files given, when the slot format_on_edit is set. Yours to edit: `harness init` approves a change.
# `harness gate format` runs the formatter that the file's package has chosen, unless its settings leave the file out.
for file in "$@"; do
  case $file in
    {{ patterns }}) harness gate format "$file" ;;
    *) ;;
  esac
done
