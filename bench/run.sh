#!/bin/bash
# Runs the benchmark on a cluster of its own. docs/benchmarks.md has the method.
# ROWS, ROUNDS and LAYOUTS change what is measured.
set -euo pipefail

cd "$(dirname "$0")/.."
dir=$PWD/build/bench-cluster
wanted=${LAYOUTS:-plain fast_diff snappy_uncached longs index graph groups load}
[[ $wanted != *load* ]] || bench/load.sh
[[ $wanted != load ]] || exit 0
wanted=${wanted/load/}
read -ra layouts <<<"${wanted/groups/}"
# Each server's block cache, 40% of its heap, holds its third of the table twice over.
export HBASE_PORT=36000 ZOOKEEPER_PORT=36181 SERVER_OPTIONS="-Xms3g -Xmx3g" LATE_LIB=$PWD/build/phoenix

clean_up() {
  scripts/cluster.sh stop "$dir"
  rm -rf "$dir"
}
clean_up
trap clean_up EXIT
mkdir -p "$dir/lib"
cp build/harrow-{bench,examples}.jar "$dir/lib/"
scripts/cluster.sh start "$dir" hbase.balancer.period=86400000 \
  hbase.regionserver.wal.codec=org.apache.hadoop.hbase.regionserver.wal.IndexedWALEditCodec >/dev/null
if ((${#layouts[@]} > 0)) && ! java @scripts/java-options -cp "$dir/conf:$dir/lib/*:$dir/hbase-lib/*:$LATE_LIB/*" \
  -Dlog4j.defaultInitOverride=true Bench build/bin/harrow "localhost:$HBASE_PORT" "$dir" \
  "${ROWS:-10000000}" "${ROUNDS:-5}" "${layouts[@]}" 2>build/bench.log; then
  tail -n 40 build/bench.log >&2
  exit 1
fi
if [[ $wanted == *groups* ]]; then
  bench/groups.sh --store "$dir/store"
  bench/groups.sh --hbase "localhost:$HBASE_PORT"
fi
