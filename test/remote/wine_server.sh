#!/bin/bash
# Starts or stops the Wine server that the tests share. Usage: wine_server.sh BUILD_FOLDER start|stop
# shellcheck source=test/remote/steps.sh
source "$(dirname "$0")/steps.sh"
use_wine "$(realpath "$1")"

# Also before a start, since an interrupted run leaves its server.
wineserver --kill || true
wineserver --wait
[[ $2 == start ]] || exit 0
mkdir -p "$WINEPREFIX"
wineserver --persistent=900 >/dev/null 2>&1
expect 0 ready wine cmd /c echo ready
