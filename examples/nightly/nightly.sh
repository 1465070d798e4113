#!/usr/bin/env bash
# Usage: nightly.sh FOLDER FUZZ-FLAGS...
#   as in: nightly.sh sieve-state -t build/tools/spirv-opt --time 1h
# A compiler's nightly job. It exits with 1 only if a finding is new since the last night. Keep
# FOLDER between nights, and publish FOLDER/report.{html,sarif,xml}.
set -euo pipefail
sieve=${SPIRV_SIEVE:-spirv-sieve}
state=${1:?usage: nightly.sh FOLDER FUZZ-FLAGS...}
shift

# A night that was cut short leaves the baseline as it was.
rm -rf "$state/tonight"
mkdir -p "$state/baseline/findings"
"$sieve" fuzz "$@" --out "$state/tonight" || (($? == 1)) || exit 2

status=0
"$sieve" report "$state/tonight" --baseline "$state/baseline" \
  --html "$state/report.html" --sarif "$state/report.sarif" --junit "$state/report.xml" || status=$?
((status <= 1)) || exit 2

# Tomorrow's baseline is all that still fails, found again or not. What is fixed leaves it, and so
# is news if it comes back.
for finding in "$state"/baseline/findings/*/; do
  if [[ -d $finding ]] && "$sieve" run "$finding" >/dev/null; then rm -r "$finding"; fi
done
for finding in "$state"/tonight/findings/*/; do
  if [[ -d $finding ]]; then cp -r "${finding%/}" "$state/baseline/findings"; fi
done
exit "$status"
