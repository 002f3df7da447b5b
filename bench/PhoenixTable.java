import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Date;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The table that Phoenix reads quickest: immutable, typed, and with each row's values in one cell.
 * Upserts would take many times as long as a bulk load, so this writes the cells itself, once it
 * has seen that they are those which Phoenix writes for a sample.
 */
final class PhoenixTable {
  private static final int SAMPLE_ROWS = 1000;
  private static final byte[] FAMILY = Bytes.toBytes("0");

  private final String name;
  private final int keySize;
  private final String[] columns;

  /** A column is its name and type. The key is text. */
  PhoenixTable(String name, String... columns) {
    this(name, 0, columns);
  }

  /** The key is the first `keySize` columns, which are BIGINT. */
  PhoenixTable(String name, int keySize, String... columns) {
    this.name = name;
    this.keySize = keySize;
    this.columns = columns;
  }

  /** The row key of those values. */
  byte[] keyOf(List<Object> row) {
    return Bytes.add(row.stream()
                         .limit(Math.max(keySize, 1))
                         .map(PhoenixTable::bytesOf)
                         .toArray(byte[][] ::new));
  }

  /** `valuesOf` gives the key, then a String, Long, Date or BigDecimal for each column. */
  <R> void create(Rig rig, PhoenixPeer phoenix, byte[][] splits, Supplier<List<Stream<R>>> regions,
      Function<R, List<Object>> valuesOf) throws Exception {
    List<List<Object>> sample = regions.get().get(0).limit(SAMPLE_ROWS).map(valuesOf).toList();
    create(phoenix, "sample", splits);
    phoenix.upsert("sample", sample);
    try (Table table = rig.connection().getTable(TableName.valueOf("SAMPLE"))) {
      for (List<Object> row : sample) {
        List<Cell> theirs = table.get(new Get(keyOf(row))).listCells();
        if (!spell(theirs).equals(spell(cellsOf(row)))) {
          throw new IOException("Phoenix writes " + spell(theirs) + ", not " + spell(cellsOf(row)));
        }
      }
    }
    phoenix.drop("sample");
    create(phoenix, name, splits);
    BulkLoad.run(rig, TableName.valueOf(name.toUpperCase(Locale.ROOT)), regions.get(),
        valuesOf.andThen(this::cellsOf));
  }

  private void create(PhoenixPeer phoenix, String table, byte[][] splits) throws Exception {
    String options = "IMMUTABLE_ROWS = true, COLUMN_ENCODED_BYTES = 2, "
        + "IMMUTABLE_STORAGE_SCHEME = SINGLE_CELL_ARRAY_WITH_OFFSETS";
    if (keySize == 0) {
      phoenix.create(table, String.join(", ", columns), options, splits);
      return;
    }
    List<String> all = new ArrayList<>(List.of(columns));
    List<String> key = all.subList(0, keySize).stream().map(it -> it.split(" ")[0]).toList();
    all.subList(0, keySize).replaceAll(it -> it + " NOT NULL");
    phoenix.createKeyed(table, String.join(", ", all), String.join(", ", key), options, splits);
  }

  private static List<String> spell(List<? extends Cell> cells) {
    return cells.stream()
        .map(it
            -> Bytes.toHex(CellUtil.cloneQualifier(it)) + "="
                + Bytes.toHex(CellUtil.cloneValue(it)))
        .toList();
  }

  /** The values, their offsets, where those start, their count and a version. */
  private List<KeyValue> cellsOf(List<Object> whole) {
    List<Object> row = whole.subList(Math.max(keySize, 1) - 1, whole.size());
    ByteBuffer values = ByteBuffer.allocate(512);
    ByteBuffer offsets = ByteBuffer.allocate(2 * row.size());
    for (int i = 0; i < row.size(); i++) {
      offsets.putShort((short) values.position());
      values.put(bytesOf(i == 0 ? "x" : row.get(i)));
    }
    int end = values.position();
    values.put(offsets.array()).putInt(end).putInt(row.size()).put((byte) 3);
    byte[] key = keyOf(whole);
    long time = 1_700_000_000_000L;
    return List.of(new KeyValue(key, FAMILY, new byte[4], time, Bytes.toBytes("x")),
        new KeyValue(key, FAMILY, Bytes.toBytes("1"), time,
            Arrays.copyOf(values.array(), values.position())));
  }

  private static byte[] bytesOf(Object value) {
    if (value instanceof String text) {
      return Bytes.toBytes(text);
    }
    if (value instanceof BigDecimal number) {
      return bytesOfHundredths(number.movePointRight(2).longValueExact());
    }
    long number = value instanceof Date date ? date.getTime() : (Long) value;
    return Bytes.toBytes(number ^ Long.MIN_VALUE);
  }

  /** An exponent, then each digit of base 100 plus one, without zeros at the end. */
  private static byte[] bytesOfHundredths(long hundredths) {
    if (hundredths < 0) {
      // The exponent is inverted, each digit is taken from 101, and 102 ends them.
      byte[] bytes = Bytes.add(bytesOfHundredths(-hundredths), new byte[1]);
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) (i == 0 ? ~bytes[i] : 102 - bytes[i]);
      }
      return bytes;
    }
    int digits = hundredths == 0 ? 0 : (Long.toString(hundredths).length() + 1) / 2;
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(hundredths == 0 ? 0x80 : 0xBF + digits);
    for (long left = hundredths, unit = (long) Math.pow(100, digits - 1); left > 0; unit /= 100) {
      bytes.write((int) (left / unit) + 1);
      left %= unit;
    }
    return bytes.toByteArray();
  }
}
