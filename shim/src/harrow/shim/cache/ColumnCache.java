package harrow.shim.cache;

import com.google.protobuf.ByteString;
import harrow.shim.Metric;
import harrow.shim.Settings;
import harrow.shim.cache.Shelf.Run;
import harrow.shim.cache.Shelf.Segment;
import harrow.shim.proto.Proto;
import harrow.shim.proto.WorkerProto;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.metrics.MetricRegistry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One server's segments, and the memory that they lie in. Workers make and read them; the shim
 * knows only their names, sizes and ranges. Callers in this package hold its lock.
 */
public final class ColumnCache {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnCache.class);
  private static final long REST_AFTER_FAILURE_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final CacheSize size;
  private final String folder;
  private final MetricRegistry metrics;
  private final List<Slab> slabs = new ArrayList<>();
  private final Map<TableName, Map<List<ByteString>, Shelf>> shelves = new HashMap<>();
  private final Set<Segment> leastRecentFirst = new LinkedHashSet<>();
  // Both of these count segments that are being written, or are dropped but still pinned.
  private final Map<TableName, Long> bytesOfTable = new HashMap<>();
  private long takenBytes;
  private long restUntil = System.nanoTime();

  ColumnCache(Settings server, MetricRegistry metrics) {
    size = new CacheSize(server);
    folder = server.sharedDir;
    this.metrics = metrics;
  }

  public boolean serves(Settings table) {
    return size.bytes > 0 && table.cacheCap() > 0;
  }

  public synchronized void describe(Settings table, Proto.Inspection.Builder inspection) {
    inspection.setCacheBytes(size.bytes).setCacheUsedBytes(takenBytes);
    if (size.advice != null && table.cacheCap() > size.bytes) {
      inspection.addAdvice(ByteString.copyFromUtf8(size.advice));
    }
  }

  public synchronized Proto.CacheContents contents(TableName table) {
    Map<ByteString, Proto.CacheContents.Entry.Builder> entries = new LinkedHashMap<>();
    for (Shelf shelf : shelvesOf(table)) {
      // The same rows may be on several shelves, and there for several plugins.
      Map<List<Object>, Long> rows = new HashMap<>();
      for (Run run : shelf.runs.values()) {
        for (Segment it : run.segments) {
          Proto.CacheContents.Entry.Builder entry = entries.computeIfAbsent(
              it.name, name -> Proto.CacheContents.Entry.newBuilder().setName(name));
          long count =
              rows.merge(Arrays.asList(it.name, it.maker), (long) run.head.getCount(), Long::sum);
          entry.setRows(Math.max(entry.getRows(), count)).setBytes(entry.getBytes() + it.size);
        }
      }
    }
    Proto.CacheContents.Builder contents = Proto.CacheContents.newBuilder();
    entries.values().forEach(contents::addEntries);
    return contents.build();
  }

  /** Returns what it held. */
  public synchronized Proto.CacheContents clear(TableName table) {
    Proto.CacheContents held = contents(table);
    for (Shelf shelf : shelvesOf(table)) {
      new ArrayList<>(shelf.runs.values()).forEach(this::drop);
    }
    shelves.remove(table);
    return held;
  }

  Collection<Shelf> shelvesOf(TableName table) {
    return shelves.getOrDefault(table, new HashMap<>()).values();
  }

  Shelf shelf(TableName table, List<ByteString> families) {
    return shelves.computeIfAbsent(table, key -> new HashMap<>())
        .computeIfAbsent(families, key -> new Shelf(table, families));
  }

  void touch(Segment segment, long now) {
    segment.usedAt = now;
    leastRecentFirst.remove(segment);
    leastRecentFirst.add(segment);
  }

  void describeSlabs(WorkerProto.Found.Builder found) {
    for (Slab slab : slabs) {
      found.addSlabsBuilder().setPath(ByteString.copyFromUtf8(slab.path)).setSize(slab.size);
    }
  }

  /** How many bytes the table would have to shed, to take that many more and keep to its cap. */
  private long excessOf(TableName table, long cap, long bytes) {
    return bytesOfTable.getOrDefault(table, 0L) + bytes - cap;
  }

  boolean hasRoom(TableName table, long cap, long bytes) {
    return takenBytes + bytes <= size.bytes && excessOf(table, cap, bytes) <= 0;
  }

  boolean isResting() {
    return System.nanoTime() - restUntil < 0;
  }

  /** The least recent segments whose going would make that much room, or null if too few may go. */
  List<Segment> findVictims(TableName table, long cap, long bytes, Predicate<Segment> mayGo) {
    long ofAll = takenBytes + bytes - size.bytes;
    long ofTable = excessOf(table, cap, bytes);
    List<Segment> victims = new ArrayList<>();
    for (Segment segment : leastRecentFirst) {
      if (ofAll <= 0 && ofTable <= 0) {
        break;
      }
      boolean own = segment.table.equals(table);
      if (segment.pins == 0 && (own || ofAll > 0) && mayGo.test(segment)) {
        victims.add(segment);
        ofAll -= segment.size;
        ofTable -= own ? segment.size : 0;
      }
    }
    return ofAll <= 0 && ofTable <= 0 ? victims : null;
  }

  void evict(List<Segment> victims) {
    victims.forEach(this::drop);
    metrics.counter(Metric.CACHE_EVICTIONS).increment(victims.size());
  }

  /** Evicts the least recent that may go, since the free room is in pieces that are too small. */
  boolean evictOne(Predicate<Segment> mayGo) {
    List<Segment> one = new ArrayList<>();
    leastRecentFirst.stream()
        .filter(it -> it.pins == 0 && mayGo.test(it))
        .limit(1)
        .forEach(one::add);
    evict(one);
    return !one.isEmpty();
  }

  /** A segment to write, which is pinned once; or null if no gap is that large. */
  Segment allocate(TableName table, ByteString name, String maker, int bytes) {
    for (int i = 0; i < slabs.size() || addSlab(); i++) {
      int offset = slabs.get(i).take(bytes);
      if (offset >= 0) {
        takenBytes += Slab.roomFor(bytes);
        bytesOfTable.merge(table, (long) bytes, Long::sum);
        metrics.counter(Metric.CACHE_BYTES).increment(Slab.roomFor(bytes));
        return new Segment(table, name, maker, slabs.get(i), offset, bytes);
      }
    }
    return null;
  }

  private boolean addSlab() {
    long left = size.bytes - (long) slabs.size() * Slab.MAX_BYTES;
    try {
      return left > 0
          && slabs.add(new Slab(folder, slabs.size(), (int) Math.min(left, Slab.MAX_BYTES)));
    } catch (IOException e) {
      rest(e);
      return false;
    }
  }

  void rest(IOException cause) {
    LOG.warn("Harrow's column cache cannot grow in {}: {}", folder, cause.toString());
    restUntil = System.nanoTime() + REST_AFTER_FAILURE_NANOS;
  }

  void publish(Run run, Segment segment, long now) {
    segment.run = run;
    run.segments.add(segment);
    touch(segment, now);
  }

  void unpin(Segment segment) {
    if (--segment.pins == 0 && segment.run == null) {
      segment.slab.give(segment.offset, segment.size);
      takenBytes -= Slab.roomFor(segment.size);
      bytesOfTable.compute(
          segment.table, (table, bytes) -> bytes == segment.size ? null : bytes - segment.size);
      metrics.counter(Metric.CACHE_BYTES).decrement(Slab.roomFor(segment.size));
    }
  }

  void drop(Run run) {
    new ArrayList<>(run.segments).forEach(this::drop);
  }

  void drop(Segment segment) {
    Run run = segment.run;
    run.segments.remove(segment);
    if (run.segments.isEmpty()) {
      run.shelf.runs.remove(run.rows.start);
    }
    leastRecentFirst.remove(segment);
    segment.run = null;
    segment.pins++;
    unpin(segment);
  }

  /** Returns false, and does nothing, while it holds any segment. */
  boolean closeIfEmpty() {
    if (takenBytes == 0) {
      slabs.forEach(Slab::close);
    }
    return takenBytes == 0;
  }
}
