package harrow.shim.index;

import static com.google.protobuf.ByteString.copyFrom;
import static com.google.protobuf.ByteString.copyFromUtf8;

import harrow.shim.proto.Proto;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.util.Bytes;

/** One generation of an index, and the form of its entries, as in src/host/index_table.h. */
public final class Index {
  private static final Pattern ATTRIBUTE = Pattern.compile("harrow\\.index\\.([0-9a-f]{16})");
  private static final Pattern VALUE =
      Pattern.compile("(BUILDING|READY|RETIRED) (\\S+) ((?:[0-9a-f]{2})++) ((?:[0-9a-f]{2})*+)");
  static final byte[] ENTRY_FAMILY = {'e'};
  private static final byte[] ROW_GOES_ON = {'r'};
  private static final int VALUE_BYTES = 256;
  private static final int ROW_BYTES_IN_KEY = 1024;

  public final String id;
  public final byte[] family;
  public final byte[] qualifier;
  final TableName entries;
  final TableName table;
  private final Proto.Index.State state;

  private Index(TableName table, String id, Matcher value) {
    this.table = table;
    this.id = id;
    state = Proto.Index.State.valueOf(value.group(1));
    family = Bytes.fromHex(value.group(3));
    qualifier = Bytes.fromHex(value.group(4));
    entries = TableName.valueOf("harrow",
        String.join(".", "index", table.getNamespaceAsString(), table.getQualifierAsString(), id));
  }

  /** Without those that a clone has from its origin. */
  public static List<Index> of(TableDescriptor table) {
    List<Index> indexes = new ArrayList<>();
    table.getValues().forEach((key, text) -> {
      Matcher name = ATTRIBUTE.matcher(key.toString());
      Matcher value = VALUE.matcher(text.toString());
      if (name.matches() && value.matches()
          && value.group(2).equals(table.getTableName().getNameAsString())) {
        indexes.add(new Index(table.getTableName(), name.group(1), value));
      }
    });
    return indexes;
  }

  public boolean ready() {
    return state == Proto.Index.State.READY;
  }

  boolean building() {
    return state == Proto.Index.State.BUILDING;
  }

  public String column() {
    return Bytes.toStringBinary(family) + ":" + Bytes.toStringBinary(qualifier);
  }

  boolean covers(Cell cell) {
    return CellUtil.matchingColumn(cell, family, qualifier) && CellUtil.isPut(cell);
  }

  /** As much of the cell's value as an entry holds. */
  static byte[] head(Cell cell) {
    int from = cell.getValueOffset();
    return Arrays.copyOfRange(
        cell.getValueArray(), from, from + Math.min(cell.getValueLength(), VALUE_BYTES));
  }

  static Put entry(byte[] head, byte[] row) {
    int inKey = Math.min(row.length, ROW_BYTES_IN_KEY);
    byte[] key = new byte[2 * head.length + 2 + inKey];
    int size = 0;
    for (byte next : head) {
      key[size++] = next;
      if (next == 0) {
        key[size++] = 1;
      }
    }
    size = Bytes.putBytes(key, size + 2, row, 0, inKey);
    byte[] rest = Bytes.add(ROW_GOES_ON, Arrays.copyOfRange(row, inKey, row.length));
    return new Put(key, 0, size).addColumn(ENTRY_FAMILY, rest, HConstants.EMPTY_BYTE_ARRAY);
  }

  /** The row that an entry names, from the entry's own row and qualifier. */
  static byte[] rowOf(byte[] key, byte[] rest) {
    return Bytes.add(Arrays.copyOfRange(key, Bytes.indexOf(key, new byte[2]) + 2, key.length),
        Arrays.copyOfRange(rest, 1, rest.length));
  }

  public Proto.Index describe() {
    return Proto.Index.newBuilder()
        .setId(copyFromUtf8(id))
        .setState(state)
        .setTable(copyFrom(table.getName()))
        .setFamily(copyFrom(family))
        .setQualifier(copyFrom(qualifier))
        .build();
  }
}
