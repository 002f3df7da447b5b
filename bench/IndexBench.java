import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.exceptions.FailedSanityCheckException;
import org.apache.hadoop.hbase.util.Bytes;

/** What an index gains on a look-up, and what it and a trigger cost on writes. */
final class IndexBench {
  private static final String QUERY = "SELECT rowkey, chunksize FROM file WHERE name = 'needle'";
  private static final byte[] NAME = Bytes.toBytes("name");
  private static final int NEEDLES = 10;
  private static final int BATCHES = 100;
  private static final int BATCH_ROWS = 1000;

  private final Connection connection;
  private final Ways ways;
  private final SeedTable seed;
  private final int rounds;

  IndexBench(Connection connection, Ways ways, SeedTable seed, int rounds) {
    this.connection = connection;
    this.ways = ways;
    this.seed = seed;
    this.rounds = rounds;
  }

  void run() throws Exception {
    System.out.printf("%nindex: %,d rows, median of %d rounds%n", seed.rows, rounds);
    compareLookUps();
    harrow("drop", "file", "--yes");
    connection.clearRegionLocationCache();
    compareWrites();
  }

  private String harrow(String... arguments) throws Exception {
    return ways.harrow(List.of(), arguments);
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }

  private void compareLookUps() throws Exception {
    try (Table table = connection.getTable(SeedTable.NAME)) {
      for (int i = 0; i < NEEDLES; i++) {
        Put put = new Put(seed.key(seed.rows * (2 * i + 1) / (2 * NEEDLES)));
        table.put(put.addColumn(SeedTable.FAMILY, NAME, Bytes.toBytes("needle")));
      }
    }
    harrow("attach", "file");
    long start = System.nanoTime();
    harrow("index", "create", "file", "info:name");
    System.out.printf("  index create %.0f s%n", secondsSince(start));
    ways.time("tuned"); // It fills the block cache.
    String expected = harrow("sql", QUERY, "--format=csv", "--no-index");
    if (expected.lines().count() != NEEDLES + 1
        || !harrow("sql", QUERY, "--stats").contains("\"index_hits\":" + NEEDLES + ",")) {
      throw new IOException("the rows were not found, or not by the index");
    }
    Map<String, List<Double>> times = new LinkedHashMap<>();
    for (int round = -20; round < rounds; round++) {
      for (String way : List.of("index", "scan")) {
        start = System.nanoTime();
        String answer =
            harrow("sql", QUERY, "--format=csv", way.equals("scan") ? "--no-index" : "--path=auto");
        note(times, round, way, secondsSince(start));
        if (!answer.equals(expected)) {
          throw new IOException("the answers differ");
        }
      }
    }
    double index = Bench.quantile(times.get("index"), 0.5);
    times.forEach((way, all) -> {
      double median = Bench.quantile(all, 0.5);
      System.out.printf("  %-8s %7.4f s (%.4f to %.4f)  %5.1fx%n", way, median,
          Bench.quantile(all, 0), Bench.quantile(all, 1), median / index);
    });
  }

  /** Rounds before 0 only warm up. */
  private static void note(Map<String, List<Double>> all, int round, String way, double figure) {
    if (round >= 0) {
      all.computeIfAbsent(way, key -> new ArrayList<>()).add(figure);
    }
  }

  private void compareWrites() throws Exception {
    List<String> tables = List.of("bare", "attached", "indexed", "checked");
    byte[][] splits =
        IntStream.range(1, 6).mapToObj(i -> seed.key(seed.rows * i / 6)).toArray(byte[][] ::new);
    for (String name : tables) {
      connection.getAdmin().createTable(
          TableDescriptorBuilder.newBuilder(TableName.valueOf(name))
              .setColumnFamily(ColumnFamilyDescriptorBuilder.of(SeedTable.FAMILY))
              .build(),
          splits);
      if (!name.equals("bare")) {
        harrow("attach", name);
      }
    }
    harrow("index", "create", "indexed", "info:name");
    harrow("plugin", "add", "checked", "build/examples/validate_size.so");
    Map<String, List<Double>> rates = new LinkedHashMap<>();
    for (int round = -3; round < rounds; round++) {
      for (String name : tables) {
        note(rates, round, name, write(name, round));
      }
    }
    double bare = Bench.quantile(rates.get("bare"), 0.5);
    rates.forEach((name, all) -> {
      double median = Bench.quantile(all, 0.5);
      System.out.printf("  %-8s %,7.0f rows/s (%,.0f to %,.0f)  %3.0f%%%n", name, median,
          Bench.quantile(all, 0), Bench.quantile(all, 1), 100 * median / bare);
    });
    try (Table table = connection.getTable(TableName.valueOf("checked"))) {
      table.put(new Put(NAME).addColumn(SeedTable.FAMILY, SeedTable.SIZE, NAME));
      throw new IllegalStateException("the trigger did not run");
    } catch (FailedSanityCheckException expected) {
      System.out.println("  the trigger rejects a bad row");
    }
    String complete = (rounds + 3) * BATCHES * BATCH_ROWS + ",0,0";
    if (!harrow("index", "verify", "indexed", "info:name", "--format=csv").contains(complete)) {
      throw new IOException("the index does not match its table");
    }
    for (String name : tables) {
      harrow("drop", name, "--yes");
    }
  }

  /** Returns rows a second. The puts are made before the clock starts. */
  private double write(String name, int round) throws Exception {
    SplittableRandom random = new SplittableRandom(round);
    List<Put> puts = new ArrayList<>();
    while (puts.size() < BATCHES * BATCH_ROWS) {
      String object = "obj-" + HexFormat.of().toHexDigits(random.nextLong());
      puts.add(new Put(Bytes.toBytes(HexFormat.of().toHexDigits(random.nextLong())))
                   .addColumn(SeedTable.FAMILY, SeedTable.SIZE,
                       Bytes.toBytes("" + random.nextInt(4 << 20)))
                   .addColumn(SeedTable.FAMILY, SeedTable.LOCATION, Bytes.toBytes("Qiniu"))
                   .addColumn(SeedTable.FAMILY, NAME, Bytes.toBytes(object)));
    }
    long start = System.nanoTime();
    try (Table table = connection.getTable(TableName.valueOf(name))) {
      for (int from = 0; from < puts.size(); from += BATCH_ROWS) {
        table.put(puts.subList(from, from + BATCH_ROWS));
      }
    }
    return puts.size() / secondsSince(start);
  }
}
