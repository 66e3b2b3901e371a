#!/bin/sh
# Checks imports against the slot dependency_flow. Yours to edit: `harness init` approves a change.
{% if off %}
exit 0  # off: {{ off | line }}
{% endif %}
{% if flow %}
git diff --cached --quiet --{% for folder in flow %} {{ folder | shell }}{% endfor %} && exit
{% endif %}
exec harness gate cycles
