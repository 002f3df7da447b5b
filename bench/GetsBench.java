import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;

/** Times single gets beside each kind of work that Harrow gives a server. */
final class GetsBench {
  private static final long GET_INTERVAL_NANOS = 2_000_000;
  private static final long SPELL_NANOS = 4_000_000_000L;
  private static final int WARM_UP_GETS = 100_000;
  private static final int WARM_UP_QUERIES = 4000;
  private static final String QUERY =
      "SELECT count(*), sum(info:chunksize) FROM file GROUP BY info:location";

  private interface Work {
    void run() throws Throwable;
  }

  /** `turn` runs back to back, after `setUp`. `getsMs` has a list for each spell. */
  private record Load(Work setUp, Work turn, List<List<Double>> getsMs, List<Double> turnsMs) {
    Load(Work setUp, Work turn) {
      this(setUp, turn, new ArrayList<>(), new ArrayList<>());
    }

    /** The same quantile of each spell. */
    List<Double> quantiles(double share) {
      return new ArrayList<>(getsMs.stream().map(it -> Race.quantile(it, share)).toList());
    }
  }

  private final Rig rig;
  private final ChunkTable chunks;
  private final SplittableRandom random = new SplittableRandom(1);
  private final ExecutorService background = Executors.newSingleThreadExecutor();

  GetsBench(Rig rig) {
    this.rig = rig;
    chunks = new ChunkTable(rig.rows());
  }

  void run() throws Throwable {
    chunks.create(rig, ChunkTable.PLAIN);
    Race peers = chunks.race(rig, "", "tuned");
    peers.time("tuned"); // It fills the block cache.
    String totals = rig.sql(QUERY, "--no-cache").replace('\n', ',');
    // The query's client stands for one on another machine, so it takes no time from the others.
    try (Connected client =
             new Connected(Map.of(), "chrt", "--idle", "0", "build/bin/bench_query", rig.address());
         Connected uncached = new Connected(
             Map.of(), "chrt", "--idle", "0", "build/bin/bench_query", rig.address(), "--no-cache");
         Table table = rig.connection().getTable(chunks.name)) {
      Work query = () -> client.seconds(QUERY, totals);
      Work clear = () -> rig.harrow("cache", "clear", "file");
      Work rest = () -> Thread.sleep(100);
      Map<String, Load> loads = new LinkedHashMap<>();
      loads.put("nothing", new Load(clear, rest));
      loads.put("warm queries", new Load(query, query));
      loads.put("cold queries", new Load(clear, () -> uncached.seconds(QUERY, totals)));
      loads.put("a flush alone", new Load(() -> flushAfter(clear, table), rest));
      loads.put("refills", new Load(() -> flushAfter(query, table), rest));
      loads.put("the tuned endpoint", new Load(clear, () -> peers.time("tuned")));

      for (int i = 0; i < WARM_UP_GETS; i++) {
        get(table);
      }
      for (int i = 0; i < WARM_UP_QUERIES; i++) {
        query.run();
      }
      Map<String, Load> alone = new LinkedHashMap<>();
      for (String name : List.of("warm queries", "cold queries")) {
        alone.put(name, new Load(loads.get(name).setUp, loads.get(name).turn));
      }
      for (int round = -1; round < rig.rounds(); round++) {
        for (Load load : loads.values()) {
          runSpell(round < 0 ? new Load(load.setUp, load.turn) : load, table);
        }
        for (Load load : alone.values()) {
          runSpell(load, null);
        }
      }
      report(loads, alone);
    } finally {
      background.shutdown();
    }
    rig.drop(chunks.name);
  }

  /** Gives each region a new file, and so a refill if it is cached. Nothing reads the new cell. */
  private void flushAfter(Work first, Table table) throws Throwable {
    first.run();
    for (byte[] start : rig.connection().getRegionLocator(chunks.name).getStartKeys()) {
      byte[] row =
          table.getScanner(new Scan().withStartRow(start).setOneRowLimit()).next().getRow();
      table.put(new Put(row).addColumn(ChunkTable.FAMILY, new byte[1], new byte[1]));
    }
    rig.connection().getAdmin().flush(chunks.name);
  }

  private void get(Table table) throws IOException {
    if (table.get(new Get(chunks.key(random.nextLong(chunks.rows)))).size() < 3) {
      throw new IOException("a get missed its row");
    }
  }

  /** With no table, there are no gets. */
  private void runSpell(Load load, Table table) throws Throwable {
    load.setUp.run();
    long until = System.nanoTime() + SPELL_NANOS;
    Future<?> turns = background.submit(() -> {
      for (long start; (start = System.nanoTime()) < until;) {
        try {
          load.turn.run();
        } catch (Throwable e) {
          throw new IllegalStateException(e);
        }
        load.turnsMs.add(1000 * Race.secondsSince(start));
      }
    });
    List<Double> getsMs = new ArrayList<>();
    load.getsMs.add(getsMs);
    for (long start; table != null && (start = System.nanoTime()) < until;
         LockSupport.parkNanos(GET_INTERVAL_NANOS)) {
      get(table);
      getsMs.add(1000 * Race.secondsSince(start));
    }
    turns.get();
  }

  /** One pause of a JVM spoils the p99 of a spell, an idle one too. So the median spell counts. */
  private static void report(Map<String, Load> loads, Map<String, Load> alone) {
    double idle = Race.quantile(loads.get("nothing").quantiles(0.99), 0.5);
    loads.forEach((name, load) -> {
      List<Double> p99 = load.quantiles(0.99);
      System.out.printf(
          "  gets beside %-18s median %5.2f ms, p99 %5.2f ms (%.2f to %.2f), %5.2fx%n", name,
          Race.quantile(load.quantiles(0.5), 0.5), Race.quantile(p99, 0.5), Collections.min(p99),
          Collections.max(p99), Race.quantile(p99, 0.5) / idle);
    });
    alone.forEach((name, load) -> {
      System.out.printf("  %s take %.1f ms beside the gets, and %.1f ms alone%n", name,
          Race.quantile(loads.get(name).turnsMs, 0.5), Race.quantile(load.turnsMs, 0.5));
    });
  }
}
