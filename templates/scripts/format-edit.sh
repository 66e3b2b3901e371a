#!/bin/sh
# Formats the files given, when the slot format_on_edit is set. Yours to edit: `harness init` approves a change.
# Each file gets the formatter that its own package has chosen, unless that formatter's settings leave it out.
exec harness gate format "$@"
