package harrow.shim.cache;

import com.google.protobuf.ByteString;
import harrow.shim.proto.Proto;
import harrow.shim.proto.WorkerProto;
import harrow.shim.read.KeyRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The runs of one table, as it is read through one set of families. They do not overlap. The
 * ColumnCache's lock guards all of it.
 */
final class Shelf {
  private static final int MAX_REMEMBERED = 4096;

  static final class Run {
    final Shelf shelf;
    final ByteString headBytes;
    final Proto.RunHead head;
    final KeyRange rows;
    final List<Segment> segments = new ArrayList<>();
    private List<Segment> described;
    private WorkerProto.Run description;

    Run(Shelf shelf, ByteString headBytes, Proto.RunHead head) {
      this.shelf = shelf;
      this.headBytes = headBytes;
      this.head = head;
      rows = KeyRange.of(head.getRows());
    }

    /** With those of its segments. Each look-up asks, and the answer seldom changes. */
    WorkerProto.Run describe(List<Segment> listed) {
      if (!listed.equals(described)) {
        WorkerProto.Run.Builder run = WorkerProto.Run.newBuilder().setHead(headBytes);
        for (Segment it : listed) {
          run.addSegmentsBuilder()
              .setName(it.name)
              .setSize(it.size)
              .setSlab(it.slab.number)
              .setOffset(it.offset);
        }
        described = new ArrayList<>(listed);
        description = run.build();
      }
      return description;
    }
  }

  static final class Segment {
    final TableName table;
    final ByteString name;
    /**
     * The plugin whose worker made it, or empty. A plugin can damage its worker's memory, so only
     * that plugin is given such a segment.
     */
    final String maker;
    final Slab slab;
    final int offset;
    final int size;

    Run run; // Null while it is written, and once it is dropped.
    int pins = 1;
    long usedAt;

    Segment(TableName table, ByteString name, String maker, Slab slab, int offset, int size) {
      this.table = table;
      this.name = name;
      this.maker = maker;
      this.slab = slab;
      this.offset = offset;
      this.size = size;
    }

    boolean isFor(String plugin) {
      return maker.isEmpty() || maker.equals(plugin);
    }
  }

  /** What look-ups in one region have read from blocks, for lack of segments. */
  static final class Demand {
    final Set<ByteString> names = new HashSet<>();
    long ranges;
  }

  private static final class Shortage {
    final KeyRange rows;
    final long at;

    Shortage(KeyRange rows, long at) {
      this.rows = rows;
      this.at = at;
    }
  }

  final TableName table;
  final List<ByteString> families;
  final TreeMap<byte[], Run> runs = new TreeMap<>(Bytes.BYTES_COMPARATOR);
  /** When a query last read the segments of each name. */
  final Map<ByteString, Long> namesInUse = new HashMap<>();
  /** By the first row of the region. */
  final Map<ByteString, Demand> demands = new HashMap<>();
  /** The size of the last segments that were offered, as a guess at the next. */
  long offeredBytes;

  private final TreeMap<byte[], Shortage> shortages = new TreeMap<>(Bytes.BYTES_COMPARATOR);

  Shelf(TableName table, List<ByteString> families) {
    this.table = table;
    this.families = families;
  }

  List<Run> runsIn(KeyRange rows) {
    List<Run> found = new ArrayList<>();
    byte[] first = runs.floorKey(rows.start);
    for (Run run : runs.tailMap(first == null ? rows.start : first).values()) {
      if (rows.endsBy(run.rows.start)) {
        break;
      }
      if (run.rows.overlaps(rows)) {
        found.add(run);
      }
    }
    return found;
  }

  /** Notes that a scan of these rows found the cache full. */
  void noteShortage(KeyRange rows, long now) {
    shortages.values().removeIf(it -> it.rows.overlaps(rows));
    if (shortages.size() < MAX_REMEMBERED) {
      shortages.put(rows.start, new Shortage(rows, now));
    }
  }

  /** When a scan of that row last did, or null. */
  Long lastShortage(byte[] row) {
    Map.Entry<byte[], Shortage> found = shortages.floorEntry(row);
    return found == null || found.getValue().rows.endsBy(row) ? null : found.getValue().at;
  }
}
