import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Date;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** One of TPC-H's tables, as bench/tpch.txt has it. Its row key is its primary key. */
final class TpchTable {
  private static final int KEY_WIDTH = 9;

  private record Column(int position, String name, String type) {
    boolean inKey() {
      return type.equals("key");
    }
  }

  private final Rig rig;
  private final String name;
  private final int regions;
  private final List<Column> keyFirst = new ArrayList<>();
  private final List<Column> key;
  private final List<Column> cells; // In the order of their qualifiers.
  private List<String> lines;

  private TpchTable(Rig rig, String[] words) {
    this.rig = rig;
    name = words[0];
    regions = Integer.parseInt(words[1]);
    for (int i = 2; i < words.length; i++) {
      keyFirst.add(new Column(i - 2, words[i].split(":")[0], words[i].split(":")[1]));
    }
    keyFirst.sort(Comparator.comparing(it -> !it.inKey()));
    key = keyFirst.stream().filter(Column::inKey).toList();
    cells = keyFirst.stream().skip(key.size()).sorted(Comparator.comparing(Column::name)).toList();
  }

  static Path folder(Rig rig) {
    return Path.of(rig.dir(), "tpch");
  }

  /** Ten million rows stand for scale 1. */
  static List<TpchTable> generate(Rig rig) throws Exception {
    Rig.run(List.of("build/venv/bin/tpchgen-cli", "tbl", "-s" + rig.rows() / 1e7,
        "--output-dir=" + folder(rig)));
    return Files.readAllLines(Path.of("bench/tpch.txt"))
        .stream()
        .skip(1)
        .map(it -> new TpchTable(rig, it.split(" ")))
        .toList();
  }

  void loadForHarrow() throws Exception {
    read();
    TableName table = TableName.valueOf(name);
    rig.connection().getAdmin().createTable(TableDescriptorBuilder.newBuilder(table)
                                                .setColumnFamily(ChunkTable.FAST_DIFF)
                                                .setSplitEnabled(false)
                                                .build(),
        regions == 1 ? null : splits(this::keyOf));
    rig.harrow("attach", name);
    rig.harrow("sql",
        String.format("DECLARE TABLE %s (ROWKEY (%s), %s)", name,
            listed(key, it -> it.name + " integer WIDTH " + KEY_WIDTH),
            listed(keyFirst.subList(key.size(), keyFirst.size()),
                it -> it.name + " " + it.type.replace("decimal", "decimal(15,2)"))));
    BulkLoad.run(rig, table, rows(), this::cellsOf);
    lines = null;
  }

  void loadForPhoenix(PhoenixPeer phoenix) throws Exception {
    read();
    Map<String, String> types = Map.of("key", "BIGINT", "integer", "BIGINT", "text", "VARCHAR",
        "decimal", "DECIMAL", "date", "DATE");
    PhoenixTable table = new PhoenixTable(name, key.size(),
        keyFirst.stream().map(it -> it.name + " " + types.get(it.type)).toArray(String[] ::new));
    table.create(rig, phoenix, splits(it -> table.keyOf(valuesOf(it))), this::rows, this::valuesOf);
    lines = null;
  }

  void drop(PhoenixPeer phoenix) throws Exception {
    phoenix.drop(name);
    rig.drop(TableName.valueOf(name));
  }

  private void read() throws IOException {
    lines = Files.readAllLines(folder(rig).resolve(name + ".tbl"));
    if (name.equals("partsupp")) { // A part's suppliers come in no order.
      lines.sort(Comparator.comparing(it -> keyOf(it.split("\\|", 3)), Bytes.BYTES_COMPARATOR));
    }
  }

  private static String listed(List<Column> columns, Function<Column, String> text) {
    return columns.stream().map(text).collect(Collectors.joining(", "));
  }

  private List<Stream<String[]>> rows() {
    return IntStream.range(0, regions)
        .mapToObj(i -> lines.subList(lines.size() * i / regions, lines.size() * (i + 1) / regions))
        .map(part -> part.stream().map(line -> line.split("\\|")))
        .toList();
  }

  private byte[][] splits(Function<String[], byte[]> keyOf) {
    return rows()
        .stream()
        .skip(1)
        .map(it -> keyOf.apply(it.findFirst().orElseThrow()))
        .toArray(byte[][] ::new);
  }

  private byte[] keyOf(String[] fields) {
    StringBuilder text = new StringBuilder();
    for (Column part : key) {
      text.append("0".repeat(KEY_WIDTH - fields[part.position].length()))
          .append(fields[part.position]);
    }
    return Bytes.toBytes(text.toString());
  }

  private List<KeyValue> cellsOf(String[] fields) {
    byte[] row = keyOf(fields);
    return cells.stream()
        .map(it
            -> new KeyValue(row, ChunkTable.FAMILY, Bytes.toBytes(it.name), 1_700_000_000_000L,
                Bytes.toBytes(fields[it.position])))
        .toList();
  }

  private List<Object> valuesOf(String[] fields) {
    List<Object> values = new ArrayList<>();
    for (Column column : keyFirst) {
      String text = fields[column.position];
      values.add(switch (column.type) {
        case "text" -> text;
        case "decimal" -> new BigDecimal(text);
        case "date" -> new Date(LocalDate.parse(text).toEpochDay() * 86_400_000);
        default -> Long.valueOf(text);
      });
    }
    return values;
  }
}
