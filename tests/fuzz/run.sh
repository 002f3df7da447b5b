#!/bin/bash
# Runs each libFuzzer target for FUZZ_SECONDS (300), one on each core.
# Logs, the corpus and any input that fails stay in build/fuzz.
set -euo pipefail

cd "$(dirname "$0")/../../build/fuzz"
bin/fuzz_seeds corpus
mkdir -p corpus/sql
awk -v RS= '{ sub(/\n----.*/, ""); printf "%s", $0 >("corpus/sql/script" NR) }' ../../tests/sql/*.sql
awk -F'`' '/^\| `/ { print "SELECT " $2 " FROM t" >("corpus/sql/example" NR) }' ../../docs/functions.md
mkdir -p corpus/postgres
seeds=(
  '\0\0\3\0\0user\0harrow\0options\0-c statement_timeout=5s\0\0'
  'pSCRAM-SHA-256\0\0\0\0\13n,,n=,r=abc'
  'QSET LOCAL TIME ZONE UTC\0' 'QBEGIN ISOLATION LEVEL READ COMMITTED, READ ONLY\0' 'QFETCH FORWARD 5 FROM c\0'
  'QDECLARE c NO SCROLL CURSOR WITH HOLD FOR SELECT 1\0' 'Ec\0\0\0\0\5' 'DPc\0'
  'Ps\0SELECT CAST(? AS date), ?::bytea FROM t LIMIT ?\0\0\1\0\0\4\72'
  'P\0FROM pg_catalog.pg_class, information_schema.tables WHERE a OPERATOR(pg_catalog.~) ?::regclass COLLATE c\0\0\0'
)
for length in {0..17}; do
  for format in 0 1; do
    seeds+=("B\\0$(printf "%${length}s")\\0\\0\\1\\0\\$format\\0\\1\\0\\0\\0\\12\\0\\1\\0\\0\\0\\0\\0\\2\\0\\7\\0\\0")
  done
done
for i in "${!seeds[@]}"; do
  # shellcheck disable=SC2059 # The seed is the format, for its escapes.
  printf "${seeds[i]}" >"corpus/postgres/seed$i"
done

fuzz() {
  if ! "bin/fuzz_$1" "corpus/$1" "-max_total_time=${FUZZ_SECONDS:-300}" -timeout=20 \
    "-artifact_prefix=$1-" 2>"$1.log"; then
    tail -n 60 "$1.log"
    return 1
  fi
  echo "$1: $(tail -n 1 "$1.log")"
}
export -f fuzz
printf 'fuzz %s\n' hfile block reply request sql postgres | xargs -P "$(nproc)" -I{} bash -c {}
