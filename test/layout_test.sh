#!/bin/bash
# Folders include each other without a cycle, and passes/ and oracle/ include nothing from outside themselves.
set -euo pipefail
cd "$(dirname "$0")/.."

# A line for each pair: the folder that includes, and the folder that it includes from.
arrows=$(grep -rE '^#include "[a-z]+/.*\.h"' oracle passes reducer |
  sed -E 's|/[^/]*:#include "(.*)/[^/]*".*| \1|' | awk '$1 != $2' | sort -u)
(($(wc -l <<<"$arrows") > 50))
tsort <<<"$arrows" >/dev/null
! grep -E '^(oracle\S* (passes|reducer)|passes\S* (oracle|reducer))' <<<"$arrows"
