package harrow.shim.index;

import harrow.shim.Failure;
import harrow.shim.Runner;
import harrow.shim.hbase.Internals;
import harrow.shim.hbase.Stores;
import harrow.shim.proto.Proto;
import harrow.shim.read.KeyRange;
import harrow.shim.read.Request;
import harrow.shim.write.Change;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;

/** Writes an index's entries: for a batch of writes, before its cells; or for stored cells. */
public final class IndexWriter {
  private static final long PAGE_ENTRIES = 50_000;
  private static final long PAGE_BYTES = 32 << 20;

  private final Runner runner;
  private final Index index;

  public IndexWriter(Runner runner, Index index) {
    this.runner = runner;
    this.index = index;
  }

  public void writeFor(List<Mutation> batch, boolean nested) throws IOException {
    List<Put> entries = new ArrayList<>();
    for (Mutation mutation : batch) {
      for (Cell cell : Change.cellsOf(mutation, index.family)) {
        if (index.covers(cell)) {
          entries.add(Index.entry(Index.head(cell), mutation.getRow()));
        }
      }
    }
    // If its table is gone, the index answers no look-up, so it can mislead nobody.
    runner.engine.otherTables.write(runner, index.entries, entries, nested);
  }

  /** Writes the entries of one page of a build. */
  public Proto.Reply backfill(Request request) throws IOException {
    KeyRange range = request.ranges.get(0);
    BackfillPage page = backfill(range, Coverage.NOTHING, request.message.getPageRows());
    return Proto.Reply.newBuilder()
        .setCovered(new KeyRange(range.start, page.stop).toProto())
        .setRowsRead(page.rows)
        .setEntries(Proto.Reply.Entries.newBuilder().setCount(page.entries.size()))
        .build();
  }

  /**
   * Writes the entries of one page of the cells after a sequence id. Hidden cells count too: a time
   * range, a delete or a change of the family's settings can bring one into view.
   */
  BackfillPage backfill(KeyRange range, long after, long maxRows) throws IOException {
    BackfillPage page = new BackfillPage(range, after, maxRows);
    Stores.forEachStored(runner.region, index.family, range.start, after, page::take);
    page.entries.sort((a, b) -> Bytes.compareTo(a.getRow(), b.getRow()));
    if (!runner.engine.otherTables.write(runner, index.entries, page.entries, false)) {
      throw new Failure(Failure.INVALID, "the table " + index.entries + " has been dropped");
    }
    return page;
  }

  final class BackfillPage {
    /** Where the next page starts. */
    byte[] stop;
    long bytes;
    private final KeyRange range;
    private final long after;
    private final long maxRows;
    private final List<Put> entries = new ArrayList<>();
    private long rows;
    private byte[] row = new byte[0];
    private byte[] head;

    private BackfillPage(KeyRange range, long after, long maxRows) {
      this.range = range;
      this.after = after;
      this.maxRows = maxRows;
      stop = range.stop;
    }

    private boolean take(Cell cell) {
      if (!CellUtil.matchingRows(cell, row)) {
        row = CellUtil.cloneRow(cell);
        head = null;
        if (range.endsBy(row)) {
          return false;
        }
        if (rows > 0
            && (rows == maxRows || bytes >= PAGE_BYTES || entries.size() >= PAGE_ENTRIES)) {
          stop = row;
          return false;
        }
        rows++;
      }
      bytes += cell.getSerializedSize();
      long sequence = Internals.sequenceOf(cell); // A compaction may have set it to 0.
      if ((sequence <= 0 || sequence > after) && index.covers(cell)
          && !Arrays.equals(head, Index.head(cell))) {
        head = Index.head(cell);
        entries.add(Index.entry(head, row));
      }
      return true;
    }
  }
}
