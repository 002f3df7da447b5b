"""kuzu_walker.py EDGES VERTICES: the peer of walker.cc, on Kuzu's own copy of the graph."""

import sys
import time
from pathlib import Path

import kuzu

edges = Path(sys.argv[1])
db = kuzu.Connection(kuzu.Database(edges.with_suffix(".kuzu"), buffer_pool_size=3 << 30))
db.execute("CREATE NODE TABLE V (id INT64 PRIMARY KEY)")
db.execute("CREATE REL TABLE E (FROM V TO V)")
db.execute(f"COPY V FROM (UNWIND range(0, {int(sys.argv[2]) - 1}) AS id RETURN id)")
db.execute(f"COPY E FROM '{edges}' (header = false)")
for line in sys.stdin:
    start, hops = line.split()
    began = time.monotonic()
    result = db.execute(
        f"MATCH (a:V {{id: {int(start, 16)}}})-[:E* SHORTEST 1..{hops}]->(b:V) RETURN count(*)"
    )
    print(result.get_next()[0], time.monotonic() - began, flush=True)
