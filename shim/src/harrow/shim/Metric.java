package harrow.shim;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.hbase.metrics.MetricRegistries;
import org.apache.hadoop.hbase.metrics.MetricRegistry;

/**
 * The names of the counters and histograms in HBase's metrics. docs/monitoring.md says what each
 * counts.
 */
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
  public static final String INDEX_ENTRIES = "indexEntries";
  public static final String TRIGGER_CHANGES = "triggerChanges";
  static final String TRIGGER_REJECTIONS = "triggerRejections";
  static final String WALKS = "walks";
  static final String HOPS = "hopPages";
  static final String QUEUED_HOPS = "queuedHopPages";
  public static final String CANCELLED = "queriesCancelled";
  public static final String TIMED_OUT = "queriesTimedOut";
  public static final String SLOW = "slowQueries";
  private static final String[] COUNTERS = {PACKED_ENTRIES, CACHED_ROWS, CACHE_BYTES,
      CACHE_EVICTIONS, CACHE_REFILLS, HANDOVERS, OVERRULED, CALLS, ROWS, BYTES, FALLBACKS, REFUSALS,
      RESTARTS, NATIVE_AGGREGATES, STOCK_AGGREGATES, INDEX_ENTRIES, TRIGGER_CHANGES,
      TRIGGER_REJECTIONS, WALKS, HOPS, QUEUED_HOPS, CANCELLED, TIMED_OUT, SLOW};

  /** A histogram of microseconds. */
  public enum Latency {
    PAGE("pageMicros"),
    WALK("walkMicros"),
    TRIGGER("triggerMicros"),
    INDEX_WRITE("indexWriteMicros"),
    WORKER_WAIT("workerWaitMicros"),
    READ_CAP_WAIT("readCapWaitMicros"),
    PEER_WAIT("peerWaitMicros");

    private final String histogram;

    Latency(String histogram) {
      this.histogram = histogram;
    }

    /** Records the time since that of System.nanoTime(). */
    public void since(long began, MetricRegistry metrics) {
      metrics.histogram(histogram).update(TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - began));
    }
  }

  private static final AtomicBoolean KEPT = new AtomicBoolean();

  private Metric() {}

  /**
   * Adds them all, and holds the registry for good. HBase drops it with the last region that
   * has the shim; if one opens again within seconds, as after a probe, JMX goes on showing the old
   * one.
   */
  static void register(MetricRegistry metrics) {
    if (!KEPT.getAndSet(true)) {
      MetricRegistries.global().create(metrics.getMetricRegistryInfo());
    }
    for (String name : COUNTERS) {
      metrics.counter(name);
    }
    for (Latency latency : Latency.values()) {
      metrics.histogram(latency.histogram);
    }
  }
}
