package harrow.shim;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter.RowRange;
import org.apache.hadoop.hbase.regionserver.Store;
import org.apache.hadoop.hbase.util.Bytes;

/** One look-up. It gives row keys, and never a value. */
final class IndexReader {
  private static final int BLOCK_BYTES = 64 << 10;
  private static final int MAX_BYTES = 16 << 20;
  private static final byte[] FIRST_ENTRY = new byte[2];

  private final ByteArrayOutputStream rows = new ByteArrayOutputStream();
  private final CodedOutputStream out = CodedOutputStream.newInstance(rows);
  private long hits;
  private boolean tooMany;

  private IndexReader() {}

  /** Takes a LookUp and returns Hits. */
  static Fields lookUp(Runner runner, Index index, Fields lookUp) throws IOException {
    long bytes = 0;
    for (Store store : runner.region.getStores()) {
      bytes += store.getStoreSizeUncompressed() + store.getMemStoreSize().getDataSize();
    }
    // A hit costs a block, and more. src/embedded/index_pages.cc has the same rule.
    long blocks = bytes / BLOCK_BYTES * lookUp.number(3, 1);
    int limit = (int) Math.max(256, Math.min(blocks / 2, 100_000));
    Scan scan = scanOf(lookUp.list(2)).setLimit(limit + 1).setCaching(limit + 1);
    IndexReader reader = new IndexReader();
    try {
      if (!runner.engine.otherTables.use(
              runner, index.entries, false, it -> reader.read(it, scan, limit))) {
        throw Failure.noPath("its table is gone; `harrow index rebuild` makes another");
      }
    } catch (Failure e) {
      throw e.code == Failure.UNAVAILABLE ? Failure.noPath(e.getMessage()) : e;
    }
    if (reader.tooMany) {
      return new Fields().add(
          3, "it has over " + (reader.hits - 1) + " hits, so a scan is quicker");
    }
    reader.out.flush();
    return new Fields().add(2, reader.rows.toByteArray());
  }

  private static Scan scanOf(List<byte[]> wanted) throws IOException {
    List<RowRange> ranges = new ArrayList<>();
    for (byte[] bytes : wanted) {
      Fields range = Fields.parse(bytes);
      if (Bytes.compareTo(range.bytes(1), FIRST_ENTRY) < 0) {
        throw Failure.malformed();
      }
      ranges.add(new RowRange(range.bytes(1), true, range.bytes(2), false));
    }
    if (ranges.isEmpty()) {
      throw Failure.malformed();
    }
    return new Scan()
        .withStartRow(ranges.get(0).getStartRow())
        .withStopRow(ranges.get(ranges.size() - 1).getStopRow())
        .setFilter(ranges.size() > 1 ? new MultiRowRangeFilter(ranges) : null)
        .setReadType(Scan.ReadType.PREAD)
        .setPriority(OtherTables.PRIORITY);
  }

  private void read(Table entries, Scan scan, int limit) throws IOException {
    try (ResultScanner results = entries.getScanner(scan)) {
      for (Result result; (result = results.next()) != null;) {
        for (Cell entry : result.rawCells()) {
          tooMany = ++hits > limit || rows.size() > MAX_BYTES;
          if (tooMany) {
            return;
          }
          out.writeBytesNoTag(ByteString.copyFrom(Index.rowOf(entry)));
        }
      }
    }
  }
}
