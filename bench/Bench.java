import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.coprocessor.AggregationClient;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;

/** Bench HARROW ADDRESS CLUSTER_DIR ROWS ROUNDS LAYOUT... See docs/benchmarks.md. */
public final class Bench {
  private static final List<String> WAYS = List.of("harrow", "stub", "tuned", "usual");
  private static final long GET_INTERVAL_NANOS = 5_000_000;
  private static final long GET_SPELL_NANOS = 5_000_000_000L;

  private final Connection connection;
  private final String clusterDir;
  private final SeedTable table;
  private final Ways ways;
  private final int rounds;

  private Bench(Connection connection, AggregationClient aggregates, String[] args, String layout) {
    this.connection = connection;
    clusterDir = args[2];
    table = new SeedTable(Long.parseLong(args[3]), layout.equals("longs"));
    ways = new Ways(connection, aggregates, List.of(args[0], "--hbase", args[1]), table);
    rounds = Integer.parseInt(args[4]);
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.setInt("hbase.rpc.timeout", 600_000);
    try (Connection connection = ConnectionFactory.createConnection(conf);
         AggregationClient aggregates = new AggregationClient(conf)) {
      for (String layout : List.of(args).subList(5, args.length)) {
        if (layout.equals("graph")) {
          new WalkBench(connection, args[0], args[1], args[2], Integer.parseInt(args[4])).run();
        } else if (layout.equals("index")) {
          new Bench(connection, aggregates, args, layout).compareIndexes();
        } else {
          new Bench(connection, aggregates, args, layout).run(layout);
        }
      }
    }
  }

  private static ColumnFamilyDescriptor family(String layout) {
    if (!List.of("plain", "fast_diff", "snappy_uncached", "longs").contains(layout)) {
      throw new IllegalArgumentException("no layout is called " + layout);
    }
    ColumnFamilyDescriptorBuilder family =
        ColumnFamilyDescriptorBuilder.newBuilder(SeedTable.FAMILY);
    if (!layout.equals("plain") && !layout.equals("longs")) {
      family.setDataBlockEncoding(DataBlockEncoding.FAST_DIFF);
    }
    if (layout.equals("snappy_uncached")) {
      family.setCompressionType(Compression.Algorithm.SNAPPY).setBlockCacheEnabled(false);
    }
    return family.build();
  }

  private void run(String layout) throws Exception {
    System.out.printf("%n%s: %,d rows, median of %d rounds%n", layout, table.rows, rounds);
    table.create(
        connection, family(layout), new Path("file://" + clusterDir + "/staging-" + layout));
    if (layout.equals("longs")) {
      compareSums();
    } else {
      ways.harrow(List.of(), "attach", "file");
      ways.harrow(List.of(), "plugin", "add", "file", "build/examples/get_sizes.so");
      compareTimes();
      reportMemory();
    }
    if (layout.equals("plain")) {
      compareGets();
    }
    ways.harrow(List.of(), "drop", "file", "--yes");
    connection.clearRegionLocationCache();
  }

  private void compareIndexes() throws Exception {
    System.out.printf("%nindex: %,d rows, median of %d rounds%n", table.rows, rounds);
    Path staging = new Path("file://" + clusterDir + "/staging-index");
    try (PhoenixPeer phoenix = new PhoenixPeer()) {
      table.create(connection, family("plain"), staging);
      new LookUpBench(connection, ways, phoenix, table).run(staging, rounds);
      connection.clearRegionLocationCache();
      new WriteBench(connection, ways, phoenix).run(table.splits(), rounds);
    }
  }

  static double quantile(List<Double> values, double fraction) {
    Collections.sort(values);
    return values.get((int) Math.round(fraction * (values.size() - 1)));
  }

  private void compareTimes() {
    // These fill the block cache, compile the Java and start the workers.
    List.of("tuned", "usual", "tuned", "harrow", "harrow", "stub").forEach(ways::time);
    Map<String, List<Double>> times = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      WAYS.forEach(way -> times.computeIfAbsent(way, key -> new ArrayList<>()).add(ways.time(way)));
    }
    reportTimes(times, "harrow");
  }

  /** One table has only one AggregateService, so it changes hands, and each turn warms up anew. */
  private void compareSums() throws Exception {
    Map<String, List<Double>> times = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      for (String owner : List.of("stock", "harrow")) {
        String[] change = owner.equals("stock")
            ? new String[] {"detach", "file"}
            : new String[] {"attach", "file", "--aggregate-service"};
        ways.harrow(List.of(), change);
        ways.time("sum");
        times.computeIfAbsent(owner, key -> new ArrayList<>()).add(ways.time("sum"));
      }
    }
    reportTimes(times, "harrow");
  }

  static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }

  static void reportTimes(Map<String, List<Double>> times, String measure) {
    double harrow = quantile(times.get(measure), 0.5);
    times.forEach((way, all) -> {
      double median = quantile(all, 0.5);
      System.out.printf("  %-7s %7.4f s (%.4f to %.4f)  %5.1fx%n", way, median, quantile(all, 0),
          quantile(all, 1), median / harrow);
    });
  }

  private void reportMemory() throws Exception {
    List<String> output =
        ways.harrow(List.of("/usr/bin/time", "-f", "%M"), "sql", Ways.QUERY).lines().toList();
    System.out.printf("  peak memory: client %.1f MB, largest worker %.1f MB%n",
        Long.parseLong(output.get(output.size() - 1)) / 1024.0, largestWorkerMb(clusterDir));
  }

  static double largestWorkerMb(String clusterDir) throws IOException {
    long workerKb = 0;
    for (int i = 0; i < 3; i++) {
      String pid =
          Files.readString(java.nio.file.Path.of(clusterDir, "server" + i + ".pid")).trim();
      for (ProcessHandle worker :
          ProcessHandle.of(Long.parseLong(pid)).orElseThrow().children().toList()) {
        String status =
            Files.readString(java.nio.file.Path.of("/proc/" + worker.pid() + "/status"));
        workerKb =
            Math.max(workerKb, Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1")));
      }
    }
    return workerKb / 1024.0;
  }

  /** Times single gets while one way runs back to back. */
  private void compareGets() throws IOException {
    Map<String, List<Double>> latencies = new LinkedHashMap<>();
    timeGets("nothing", new ArrayList<>());
    for (int round = 0; round < 3; round++) {
      for (String way : List.of("nothing", "harrow", "tuned")) {
        timeGets(way, latencies.computeIfAbsent(way, key -> new ArrayList<>()));
      }
    }
    latencies.forEach((way, all) -> {
      System.out.printf("  gets beside %-7s median %6.2f ms, p99 %6.2f ms (%d gets)%n", way,
          quantile(all, 0.5), quantile(all, 0.99), all.size());
    });
  }

  private void timeGets(String way, List<Double> milliseconds) throws IOException {
    long until = System.nanoTime() + GET_SPELL_NANOS;
    CompletableFuture<Void> load = CompletableFuture.runAsync(() -> {
      while (!way.equals("nothing") && System.nanoTime() < until) {
        ways.time(way);
      }
    });
    SplittableRandom random = new SplittableRandom(until);
    try (Table opened = connection.getTable(SeedTable.NAME)) {
      for (long start; (start = System.nanoTime()) < until;
           LockSupport.parkNanos(GET_INTERVAL_NANOS)) {
        if (opened.get(new Get(table.key(random.nextLong(table.rows)))).size() != 3) {
          throw new IOException("a get missed its row");
        }
        milliseconds.add((System.nanoTime() - start) / 1e6);
      }
    }
    load.join();
  }
}
