"""to_arrow.py WHERE: for each line of input, reads the table of chunks into pyarrow.

It answers with what ClientsBench checks, and with its seconds.
"""

import sys
import time

import pyarrow as pa
import pyarrow.compute as pc

import harrow

db = harrow.connect(hbase=sys.argv[1])
for _ in sys.stdin:
    start = time.monotonic()
    table = pa.table(db.sql("SELECT chunksize, location, name FROM file"))
    seconds = time.monotonic() - start
    text = sum(pc.sum(pc.binary_length(it)).as_py() for it in table.columns[1:])
    print(f"{len(table)},{pc.sum(table[0])},{text} {seconds}", flush=True)
    del table
