#!/bin/sh
# Written by `harness init`, which rewrites it for the environment that it runs in.
python={{ python | shell }}
if [ -x "$python" ] && [ -f {{ probe | shell }} ]; then
  exec "$python" -I -S -X utf8 -c {{ start | shell }} "$@"
fi
{% if for_hooks %}
[ "$2" != session-start ] || printf '%s\n' {{ {"systemMessage": gone} | json | shell }}
{% else %}
printf '%s\n' {{ gone | shell }} >&2
[ "$1" = gate ] # commits go on
{% endif %}
