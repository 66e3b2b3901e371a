#!/bin/sh
# Matches the slot anti_flag_rules against the lines being committed. Yours to edit: `harness init` approves a change.
exec harness gate bans
