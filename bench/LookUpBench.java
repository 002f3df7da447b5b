import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** Finds a few rows of a ChunkTable: by Harrow's index, by its scan, and by Phoenix's index. */
final class LookUpBench {
  private static final String QUERY = "SELECT rowkey, chunksize FROM file WHERE name = 'needle'";
  private static final String PHOENIX_QUERY =
      "SELECT rowkey, \"chunksize\" FROM copy WHERE \"name\" = 'needle'";
  private static final int NEEDLES = 10;
  private static final int WARM_UP_LOOK_UPS = 10_000;
  private static final int TURNS_PER_ROUND = 200;
  private static final int WARM_UP_ROUNDS = 5;

  private final Rig rig;
  private final PhoenixPeer phoenix;
  private final ChunkTable chunks;

  LookUpBench(Rig rig, PhoenixPeer phoenix, ChunkTable chunks) {
    this.rig = rig;
    this.phoenix = phoenix;
    this.chunks = chunks;
  }

  void run() throws Throwable {
    chunks.create(rig, ChunkTable.PLAIN);
    copyToPhoenix();
    hideNeedles();
    rig.harrow("index", "create", "file", "info:name");
    rig.endpoint(chunks.name, "count"); // It fills the block cache.
    compare();
    rig.drop(chunks.name);
    phoenix.drop("copy");
  }

  /** Builds the index once from HFiles, and once from puts. */
  static void timeBuilds(Rig rig) throws Throwable {
    ChunkTable chunks = new ChunkTable(rig.rows());
    chunks.create(rig, ChunkTable.PLAIN);
    Admin admin = rig.connection().getAdmin();
    for (String files : List.of("true", "false")) {
      admin.modifyTable(TableDescriptorBuilder.newBuilder(admin.getDescriptor(chunks.name))
                            .setValue("harrow.bulk.loads", files)
                            .build());
      long start = System.nanoTime();
      rig.harrow("index", "create", "file", "info:name");
      System.out.printf("index create, with files %s: %.1f s%n", files, Race.secondsSince(start));
      if (!rig.harrow("index", "verify", "file", "info:name", "--format=csv")
               .contains(rig.rows() + ",0,0")) {
        throw new IOException("the index does not match its table");
      }
      rig.harrow("index", "drop", "file", "info:name");
    }
    rig.drop(chunks.name);
  }

  /** Writes the files that Phoenix would: through upserts, it takes many times as long. */
  private void copyToPhoenix() throws Exception {
    phoenix.create("copy", PhoenixPeer.CHUNK_COLUMNS, "COLUMN_ENCODED_BYTES = 0", chunks.splits());
    phoenix.index("copy");
    byte[] family = Bytes.toBytes("0");
    byte[] marker = Bytes.toBytes("_0");
    BulkLoad.run(rig, TableName.valueOf("COPY"), chunks.regions(), chunk -> {
      List<KeyValue> cells = new ArrayList<>(chunks.cellsOf(chunk, family));
      cells.add(0, new KeyValue(chunk.key(), family, marker, chunk.time(), Bytes.toBytes("x")));
      return cells;
    });
    Stream<ChunkTable.Chunk> byName = chunks.regions().stream().flatMap(it -> it).sorted(
        Comparator.comparing(chunk -> chunk.name(), Bytes.BYTES_COMPARATOR));
    byte[] size = Bytes.toBytes("0:chunksize");
    byte[] verified = {1};
    BulkLoad.run(rig, TableName.valueOf("COPY_BY_NAME"), List.of(byName), chunk -> {
      byte[] key = Bytes.add(chunk.name(), new byte[1], chunk.key());
      return List.of(
          new KeyValue(key, family, size, chunk.time(), Bytes.toBytes("" + chunk.size())),
          new KeyValue(key, family, marker, chunk.time(), verified));
    });
    ChunkTable.Chunk first = chunks.regions().get(0).findFirst().orElseThrow();
    if (!phoenix.query(PHOENIX_QUERY.replace("needle", Bytes.toString(first.name())))
             .equals(Bytes.toString(first.key()) + "," + first.size() + "\n")) {
      throw new IOException("Phoenix does not read the index that was loaded");
    }
  }

  private void hideNeedles() throws Exception {
    try (Table table = rig.connection().getTable(chunks.name)) {
      for (int i = 0; i < NEEDLES; i++) {
        byte[] key = chunks.key(chunks.rows * (2 * i + 1) / (2 * NEEDLES));
        table.put(new Put(key)
                      .addColumn(ChunkTable.FAMILY, ChunkTable.SIZE, Bytes.toBytes("7"))
                      .addColumn(ChunkTable.FAMILY, ChunkTable.OBJECT, Bytes.toBytes("needle")));
        phoenix.upsert("copy", List.of(List.of(Bytes.toString(key), "7", "Qiniu", "needle")));
      }
    }
  }

  /** The rows as CSV, with no header. */
  private String find(String way) throws Exception {
    if (way.equals("phoenix")) {
      return phoenix.query(PHOENIX_QUERY);
    }
    String csv =
        rig.harrow("sql", QUERY, "--format=csv", way.equals("scan") ? "--no-index" : "--path=auto");
    return csv.substring(csv.indexOf('\n') + 1);
  }

  private void compare() throws Exception {
    String expected = find("scan");
    if (expected.lines().count() != NEEDLES
        || !rig.harrow("sql", QUERY, "--stats").contains("\"index_hits\":" + NEEDLES + ",")
        || !phoenix.query("EXPLAIN " + PHOENIX_QUERY).contains("RANGE SCAN OVER COPY_BY_NAME")) {
      throw new IOException("the rows were not found, or not by an index");
    }
    try (Connected harrow =
             new Connected(Map.of(), "build/bin/bench_query", rig.address(), "--few-hits")) {
      Race connected = new Race("finding " + NEEDLES + " rows, connected", expected);
      connected.add("index", null).add("phoenix", () -> find("phoenix"));
      for (int turn = -WARM_UP_LOOK_UPS; turn < rig.rounds() * TURNS_PER_ROUND; turn++) {
        double ours = harrow.seconds(QUERY, expected.replace('\n', ','));
        double theirs = connected.time("phoenix");
        if (turn >= 0) {
          connected.record("index", ours);
          connected.record("phoenix", theirs);
        }
      }
      connected.report();
    }
    Race race = new Race("finding " + NEEDLES + " rows, as a whole process", expected);
    List.of("index", "scan").forEach(way -> race.add(way, () -> find(way)));
    race.run(WARM_UP_ROUNDS, rig.rounds());
  }
}
