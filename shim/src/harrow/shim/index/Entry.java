package harrow.shim.index;

import java.util.Arrays;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;

/** One entry of an index, as in src/host/index_table.h. They sort as their cells do. */
final class Entry implements Comparable<Entry> {
  static final byte[] FAMILY = {'e'};
  private static final byte[] ROW_GOES_ON = {'r'};
  private static final int VALUE_BYTES = 256;
  private static final int ROW_BYTES_IN_KEY = 1024;

  final byte[] key;
  final byte[] qualifier;
  private final long lead; // The key's first bytes, which settle most comparisons.

  Entry(byte[] head, byte[] row) {
    int inKey = Math.min(row.length, ROW_BYTES_IN_KEY);
    int zeros = 0;
    for (byte next : head) {
      zeros += next == 0 ? 1 : 0;
    }
    key = new byte[head.length + zeros + 2 + inKey];
    int size = 0;
    for (byte next : head) {
      key[size++] = next;
      if (next == 0) {
        key[size++] = 1;
      }
    }
    Bytes.putBytes(key, size + 2, row, 0, inKey);
    qualifier = inKey == row.length
        ? ROW_GOES_ON
        : Bytes.add(ROW_GOES_ON, Arrays.copyOfRange(row, inKey, row.length));
    lead = Bytes.toLong(key.length < Long.BYTES ? Arrays.copyOf(key, Long.BYTES) : key);
  }

  /** As much of a value as an entry holds. */
  static byte[] headOf(byte[] bytes, int from, int length) {
    return Arrays.copyOfRange(bytes, from, from + Math.min(length, VALUE_BYTES));
  }

  static byte[] headOf(Cell cell) {
    return headOf(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
  }

  /** The row that an entry names, from the entry's own row and qualifier. */
  static byte[] rowOf(byte[] key, byte[] rest) {
    return Bytes.add(Arrays.copyOfRange(key, Bytes.indexOf(key, new byte[2]) + 2, key.length),
        Arrays.copyOfRange(rest, 1, rest.length));
  }

  boolean hasWholeRow() {
    return qualifier == ROW_GOES_ON;
  }

  /** For the key of such an entry. Its region gives it a time. */
  static Cell cellOf(byte[] key) {
    return new KeyValue(
        key, FAMILY, ROW_GOES_ON, HConstants.LATEST_TIMESTAMP, HConstants.EMPTY_BYTE_ARRAY);
  }

  Put toPut() {
    return new Put(key, true).addColumn(FAMILY, qualifier, HConstants.EMPTY_BYTE_ARRAY);
  }

  long heapBytes() {
    final int overhead = 56;
    return key.length + qualifier.length + overhead;
  }

  @Override
  public int compareTo(Entry other) {
    if (lead != other.lead) {
      return Long.compareUnsigned(lead, other.lead);
    }
    int order = Bytes.compareTo(key, other.key);
    return order != 0 ? order : Bytes.compareTo(qualifier, other.qualifier);
  }
}
