package harrow.shim;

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
final class IndexWriter {
  private static final long PAGE_ENTRIES = 50_000;
  private static final long PAGE_BYTES = 32 << 20;

  private final Runner runner;
  private final Index index;

  IndexWriter(Runner runner, Index index) {
    this.runner = runner;
    this.index = index;
  }

  void writeFor(List<Mutation> batch, boolean nested) throws Failure {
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

  /** Writes the entries of one page of a build, and returns a Reply. */
  Fields backfill(Request request) throws IOException {
    Request.Range range = request.ranges.get(0);
    BackfillPage page = backfill(range, Coverage.NOTHING, request.fields.number(7, 0));
    Fields covered = new Fields().add(1, range.start).add(2, page.stop);
    return new Fields().add(2, covered).add(5, page.rows).add(8, page.entries.size());
  }

  /**
   * Writes the entries of one page of the cells after a sequence id. Hidden cells count too: a time
   * range, a delete or a change of the family's settings can bring one into view.
   */
  BackfillPage backfill(Request.Range range, long after, long maxRows) throws IOException {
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
    private final Request.Range range;
    private final long after;
    private final long maxRows;
    private final List<Put> entries = new ArrayList<>();
    private long rows;
    private byte[] row = new byte[0];
    private byte[] head;

    private BackfillPage(Request.Range range, long after, long maxRows) {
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
