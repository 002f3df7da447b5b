package harrow.shim.index;

import static com.google.protobuf.ByteString.copyFrom;
import static com.google.protobuf.ByteString.copyFromUtf8;

import harrow.shim.proto.Proto;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.util.Bytes;

/** One generation of an index. */
public final class Index {
  private static final Pattern ATTRIBUTE = Pattern.compile("harrow\\.index\\.([0-9a-f]{16})");
  private static final Pattern VALUE =
      Pattern.compile("(BUILDING|READY|RETIRED) (\\S+) ((?:[0-9a-f]{2})++) ((?:[0-9a-f]{2})*+)");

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
    entries = entriesOf(table, id);
  }

  static TableName entriesOf(TableName table, String id) {
    return TableName.valueOf("harrow",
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
