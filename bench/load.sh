#!/bin/bash
# Times the load of a CSV file into the embedded store, and into DuckDB with a primary key.
# docs/benchmarks.md has the method.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
harrow=(build/bin/harrow --store "$work/store")
query="SELECT location, count(*), sum(chunksize), max(id), max(name) FROM t GROUP BY 1 ORDER BY 1"

# Prints the seconds of the quicker of two ways, without Python's start, and saves the answer.
load_into_duckdb() {
  build/venv/bin/python - "$work" "$query" "$1" <<'END'
import os, sys, time, duckdb
work, query, key_type = sys.argv[1:]
create = f"CREATE TABLE t (id {key_type}, name TEXT, location TEXT, chunksize BIGINT)"
copy = f"COPY t FROM '{work}/rows.csv' (HEADER)"
key = "ALTER TABLE t ADD PRIMARY KEY (id)"
times = []
for steps in ((create, key, copy), (create, copy, key)):
    start = time.monotonic()
    with duckdb.connect(f"{work}/duck") as db:
        db.execute(";".join(("SET enable_progress_bar = false", *steps)))
    times.append(time.monotonic() - start)
    with duckdb.connect(f"{work}/duck") as db:
        db.sql(query).write_csv(f"{work}/right", header=False)
    os.remove(f"{work}/duck")
print(f"{min(times):.2f}")
END
}

summary() { sort -n "$1" | awk '{ s[NR] = $1 } END { print s[int((NR + 1) / 2)], s[1], s[NR] }'; }

# Integers come in order, and text in none: 7,368,787 is prime.
for keys in BIGINT TEXT; do
  awk -v rows="${ROWS:-10000000}" -v keys="$keys" 'BEGIN {
    split("Qiniu Qiniu2 Jinshan Aliyun", locations)
    print "id,name,location,chunksize"
    for (n = 0; n < rows; n++) {
      printf "%s,file-%011d.dat,%s,%d\n", keys == "TEXT" ? sprintf("k%015d", n * 7368787 % rows) : n,
        rand() * 2e9, locations[int(rand() * 4) + 1], rand() * 4194304
    }
  }' >"$work/rows.csv"
  rm -f "$work"/*.times
  for ((round = 0; round < ${ROUNDS:-5}; round++)); do
    rm -rf "$work/store"
    /usr/bin/time -a -o "$work/harrow.times" -f '%e %M' "${harrow[@]}" load t "$work/rows.csv" --key id 2>/dev/null
    load_into_duckdb "$keys" >>"$work/duckdb.times"
    "${harrow[@]}" sql "$query" --format csv | tail -n +2 | cmp - "$work/right"
  done
  peak=$(sort -n -k 2 "$work/harrow.times" | awk 'END { print $2 / 1024 }')
  echo "$keys $(summary "$work/harrow.times") $(summary "$work/duckdb.times") $peak"
done | awk '{
  printf "load, %s keys: Harrow %.1f s (%.1f to %.1f), peak %d MB; DuckDB %.1f s (%.1f to %.1f); %.2fx its time\n",
    $1, $2, $3, $4, $8, $5, $6, $7, $2 / $5
}'
