#!/bin/sh
# The project's follow-up to a schema change, from the slot post_migration_command. Run it from the project's root.
{% if command %}
exec sh -c {{ command | shell }}
{% else %}
exit 0  # off: the slot post_migration_command is not set
{% endif %}
