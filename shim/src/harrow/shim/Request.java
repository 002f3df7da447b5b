package harrow.shim;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.util.Bytes;

/** The part of a harrow.pb.Request that says what to read. */
final class Request {
  // harrow.pb.Path
  static final int BLOCKS = 1;
  static final int CELLS = 2;

  /** From start up to, but not including, stop. An empty stop has no end. */
  static final class Range {
    final byte[] start;
    final byte[] stop;

    Range(byte[] start, byte[] stop) {
      this.start = start;
      this.stop = stop;
    }

    boolean contains(byte[] row) {
      return Bytes.compareTo(start, row) <= 0 && !endsBy(row);
    }

    /** A harrow.pb.Range. */
    Fields toFields() {
      return new Fields().add(1, start).add(2, stop);
    }

    boolean endsBy(byte[] row) {
      return stop.length > 0 && Bytes.compareTo(stop, row) <= 0;
    }
  }

  final Fields fields;
  final List<Range> ranges = new ArrayList<>();
  final long path;
  final boolean isMethod;
  final boolean isWalk;
  final boolean looksUp;
  /** How long the earlier pages of its statement took. */
  final long spentMs;

  /** The hash of the plugin that it runs, or empty. */
  final String plugin;

  /** The ordinary scan that reads the same cells, and whatever lies between the ranges. */
  final Scan scan;

  Request(Fields fields, Region region) throws IOException {
    this.fields = fields;
    path = fields.number(4, 0);
    isMethod = !fields.list(12).isEmpty();
    plugin = Fields.parse(fields.bytes(isMethod ? 12 : 11)).text(1);
    isWalk = !fields.list(16).isEmpty();
    looksUp = fields.number(17, 0) != 0;
    spentMs = fields.number(20, 0);
    readRanges(region.getRegionInfo());
    long from = fields.number(5, 0);
    long to = fields.number(6, Long.MAX_VALUE);
    long versions = fields.number(10, 1);
    if (from < 0 || to < from || versions < 1 || versions > Integer.MAX_VALUE) {
      throw Failure.malformed();
    }
    scan = new Scan().setCacheBlocks(looksUp).setTimeRange(from, to).readVersions((int) versions);
    scan.withStartRow(ranges.get(0).start).withStopRow(ranges.get(ranges.size() - 1).stop);

    TableDescriptor table = region.getTableDescriptor();
    List<byte[]> families = fields.list(3);
    for (byte[] family : families.isEmpty() ? table.getColumnFamilyNames() : families) {
      if (!table.hasColumnFamily(family)) {
        throw new Failure(Failure.INVALID,
            "table " + table.getTableName() + " has no family " + Bytes.toStringBinary(family));
      }
      scan.addFamily(family);
    }
  }

  /** A request for all of a region. */
  static Request whole(Region region) throws IOException {
    RegionInfo info = region.getRegionInfo();
    Fields range = new Fields().add(1, info.getStartKey()).add(2, info.getEndKey());
    return new Request(new Fields().add(2, range), region);
  }

  // Files that are shared after a split reach beyond the region, so the ranges must not.
  private void readRanges(RegionInfo region) throws Failure {
    for (byte[] bytes : fields.list(2)) {
      Fields message = Fields.parse(bytes);
      Range range = new Range(message.bytes(1), message.bytes(2));
      boolean follows = ranges.isEmpty() ? Bytes.compareTo(region.getStartKey(), range.start) <= 0
                                         : ranges.get(ranges.size() - 1).endsBy(range.start);
      boolean inside = region.getEndKey().length == 0 || range.endsBy(region.getEndKey());
      if (!follows || !inside || range.endsBy(range.start)) {
        throw Failure.malformed();
      }
      ranges.add(range);
    }
    if (ranges.isEmpty()) {
      throw Failure.malformed();
    }
  }
}
