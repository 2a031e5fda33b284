#!/usr/bin/env bash
# Runs every benchmark, each beside its baseline, in about 40 minutes on two
# cores. Nothing else should be running. docs/performance.md explains the figures.
#
#   scripts/bench.sh [NAME]
#
# NAME is a pattern as for "go test -bench", such as Push/receipts=off.
# The push to a million needs WXADVISOR_TEST_POSTGRES and WXADVISOR_TEST_REDIS,
# and the filings need WXADVISOR_TESTDATA; without them they are skipped.
set -euo pipefail
cd "$(dirname "$0")/.."

bench() {
  go test -run '^$' -bench "$name" -p 1 -timeout 60m "$@" | grep -Ev '^(goos|goarch|PASS|ok|\?)' || [[ ${PIPESTATUS[0]} -eq 0 ]]
}

name=${1:-.}
# The whole-service benchmarks fix their own counts.
bench -benchtime 1x ./cmd/e2e
# shellcheck disable=SC2046 # a word for each package
bench $(grep -rl --include='*_test.go' '^func Benchmark' . | xargs -n 1 dirname | sort -u | grep -v '^./cmd/')
