package harrow.shim;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.hbase.metrics.MetricRegistries;
import org.apache.hadoop.hbase.metrics.MetricRegistry;

/** The names of the counters in HBase's metrics. docs/operations.md says what each counts. */
public final class Metric {
  static final String CALLS = "calls";
  static final String ROWS = "rowsRead";
  static final String BYTES = "bytesRead";
  static final String FALLBACKS = "fallbacks";
  static final String REFUSALS = "busyRefusals";
  public static final String RESTARTS = "workerRestarts";
  public static final String NATIVE_AGGREGATES = "nativeAggregates";
  public static final String STOCK_AGGREGATES = "stockAggregates";
  public static final String HANDOVERS = "handovers";
  static final String OVERRULED = "replicatedPastTriggers";
  static final String CACHED_ROWS = "rowsCached";
  public static final String CACHE_BYTES = "cacheBytes";
  public static final String CACHE_EVICTIONS = "cacheEvictions";
  public static final String CACHE_REFILLS = "cacheRefills";
  public static final String PACKED_ENTRIES = "packedIndexEntries";
  private static final String[] ALL = {PACKED_ENTRIES, CACHED_ROWS, CACHE_BYTES, CACHE_EVICTIONS,
      CACHE_REFILLS, HANDOVERS, OVERRULED, CALLS, ROWS, BYTES, FALLBACKS, REFUSALS, RESTARTS,
      NATIVE_AGGREGATES, STOCK_AGGREGATES};

  private static final AtomicBoolean KEPT = new AtomicBoolean();

  private Metric() {}

  /**
   * Adds the counters, and holds the registry for good. HBase drops it with the last region that
   * has the shim; if one opens again within seconds, as after a probe, JMX goes on showing the old
   * one.
   */
  static void register(MetricRegistry metrics) {
    if (!KEPT.getAndSet(true)) {
      MetricRegistries.global().create(metrics.getMetricRegistryInfo());
    }
    for (String name : ALL) {
      metrics.counter(name);
    }
  }
}
