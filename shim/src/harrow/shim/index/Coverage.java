package harrow.shim.index;

import static com.google.protobuf.ByteString.copyFrom;

import harrow.shim.hbase.Internals;
import harrow.shim.proto.Proto;
import harrow.shim.read.KeyRange;
import harrow.shim.walk.Peers;
import harrow.shim.write.OtherTables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.MD5Hash;

/**
 * A region's word that an index has an entry for each of its cells, up to some sequence id. It is
 * kept in the index's own table, so it goes back with the entries if that table does.
 * docs/formats.md has the form.
 */
final class Coverage {
  /** As a sequence id: no cell is covered. As an opening: none is vouched for. */
  static final long NOTHING = -1;
  private static final byte[] ROW = {0};
  private static final byte[] PREFIX = {'v'};

  final KeyRange range;
  /** For as long as the region stays open from this sequence id on, later cells are covered too. */
  final long opening;
  final long through;
  /** See Internals.epochOf. */
  final long dataEpoch;
  final long indexEpoch;

  Coverage(KeyRange range, long opening, long through, long dataEpoch, long indexEpoch) {
    this.range = range;
    this.opening = opening;
    this.through = through;
    this.dataEpoch = dataEpoch;
    this.indexEpoch = indexEpoch;
  }

  static String keyOf(KeyRange range) {
    return MD5Hash.getMD5AsHex(range.toProto().toByteArray());
  }

  private static byte[] qualifierOf(KeyRange range) {
    return Bytes.add(PREFIX, Bytes.toBytes(keyOf(range)));
  }

  /** By keyOf their ranges: that of one range or, for null, all. Regions that are gone have one. */
  static Map<String, Coverage> read(Table entries, KeyRange only) throws IOException {
    Get get = new Get(ROW).setPriority(OtherTables.priority());
    if (only != null) {
      get.addColumn(Entry.FAMILY, qualifierOf(only));
    }
    Map<String, Coverage> all = new HashMap<>();
    for (Cell cell : Optional.ofNullable(entries.get(get).rawCells()).orElse(new Cell[0])) {
      if (Bytes.startsWith(CellUtil.cloneQualifier(cell), PREFIX)) {
        Proto.IndexCoverage it = Proto.IndexCoverage.parseFrom(CellUtil.cloneValue(cell));
        KeyRange range = new KeyRange(it.getStart().toByteArray(), it.getStop().toByteArray());
        all.put(keyOf(range),
            new Coverage(
                range, it.getOpening(), it.getThrough(), it.getDataEpoch(), it.getIndexEpoch()));
      }
    }
    return all;
  }

  void write(Table entries) throws IOException {
    Proto.IndexCoverage.Builder value = Proto.IndexCoverage.newBuilder()
                                            .setStart(copyFrom(range.start))
                                            .setStop(copyFrom(range.stop))
                                            .setOpening(opening)
                                            .setThrough(through)
                                            .setDataEpoch(dataEpoch)
                                            .setIndexEpoch(indexEpoch);
    entries.put(new Put(ROW)
                    .addColumn(Entry.FAMILY, qualifierOf(range), value.build().toByteArray())
                    .setPriority(OtherTables.priority()));
  }

  boolean isOf(long data, long index) {
    return dataEpoch == data && indexEpoch == index;
  }

  /**
   * Up to which sequence id these cover all of a range. Sequence ids go on rising through splits
   * and merges, so what a parent has said holds for its daughters.
   */
  static long through(KeyRange range, Collection<Coverage> records) {
    long least = Long.MAX_VALUE;
    byte[] row = range.start;
    do {
      Coverage best = null;
      for (Coverage it : records) {
        if (it.range.contains(row) && (best == null || it.through > best.through)) {
          best = it;
        }
      }
      if (best == null) {
        return NOTHING;
      }
      least = Math.min(least, best.through);
      row = best.range.stop;
    } while (row.length > 0 && !range.endsBy(row));
    return least;
  }

  /** The ranges of the table that no open region vouches for, in order. */
  static List<KeyRange> gaps(Connection connection, Table entries, Index index) throws IOException {
    long dataEpoch = Internals.epochOf(connection, index.table);
    long indexEpoch = Internals.epochOf(connection, index.entries);
    Map<String, Coverage> records = read(entries, null);
    List<KeyRange> gaps = new ArrayList<>();
    byte[] from = HConstants.EMPTY_START_ROW;
    for (HRegionLocation region : Peers.regionsOf(connection, index.table)) {
      KeyRange range = KeyRange.of(region.getRegion());
      Coverage record = records.get(keyOf(range));
      if (record == null || record.opening == NOTHING || record.opening != region.getSeqNum()
          || !record.isOf(dataEpoch, indexEpoch) || Bytes.compareTo(range.start, from) < 0) {
        continue;
      }
      if (!Arrays.equals(from, range.start)) {
        gaps.add(new KeyRange(from, range.start));
      }
      from = range.stop;
      if (from.length == 0) {
        return gaps;
      }
    }
    gaps.add(new KeyRange(from, HConstants.EMPTY_END_ROW));
    return gaps;
  }
}
