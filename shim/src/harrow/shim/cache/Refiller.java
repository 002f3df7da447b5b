package harrow.shim.cache;

import com.google.protobuf.ByteString;
import harrow.shim.Failure;
import harrow.shim.Metric;
import harrow.shim.Runner;
import harrow.shim.cache.Shelf.Run;
import harrow.shim.proto.Proto;
import harrow.shim.read.KeyRange;
import harrow.shim.read.Request;
import harrow.shim.worker.Claim;
import harrow.shim.worker.Worker;
import harrow.shim.worker.WorkerPool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.regionserver.Region;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * After a region's files have changed, brings the columns that are in use up to date, for the rows
 * that had runs. It compares lists of files, since an observer that threw in a flush would abort
 * the server.
 *
 * <p>It also fills all of a region for look-ups, once those that missed have cost what that will.
 */
final class Refiller {
  private static final Logger LOG = LoggerFactory.getLogger(Refiller.class);
  private static final long IN_USE_NANOS = TimeUnit.HOURS.toNanos(1);
  /** A range that is looked up in blocks takes as long as so many bytes take to be cached. */
  private static final long BYTES_PER_MISS = 16 << 10;
  private static final long WAIT_STEP_MS = 50;
  /** On a server that always has queries, a page waits only so long for them to end. */
  private static final long LONGEST_WAIT_MS = 2000;

  private final Runner runner;
  private final Region region;
  private final ColumnCache cache;
  private Set<String> files = new HashSet<>();

  Refiller(Runner runner, ColumnCache cache) {
    this.runner = runner;
    this.cache = cache;
    region = runner.region;
  }

  void refillIfDue() throws InterruptedException {
    if (!region.isAvailable()) {
      return;
    }
    Set<String> now = new HashSet<>();
    region.getStores().forEach(
        store -> store.getStorefiles().forEach(file -> now.add(file.getPath().getName())));
    try {
      List<Proto.Request> wanted = now.equals(files) ? new ArrayList<>() : listWork();
      wanted.addAll(takeDemands());
      if (!wanted.isEmpty()) {
        refill(wanted);
      }
    } catch (IOException e) {
      if (e instanceof Failure && ((Failure) e).code == Failure.PAUSED) {
        return; // The next round asks again.
      }
      LOG.info(
          "Harrow leaves {} to be cached by queries: {}", region.getRegionInfo(), e.toString());
    }
    files = now;
  }

  /** A request for each unbroken stretch of runs, on each shelf that is in use. */
  private List<Proto.Request> listWork() {
    List<Proto.Request> requests = new ArrayList<>();
    KeyRange rows = KeyRange.of(region.getRegionInfo());
    synchronized (cache) {
      for (Shelf shelf : cache.shelvesOf(region.getRegionInfo().getTable())) {
        shelf.namesInUse.values().removeIf(usedAt -> System.nanoTime() - usedAt > IN_USE_NANOS);
        Proto.Request.Builder request = fillOf(shelf, shelf.namesInUse.keySet());
        List<Run> runs = shelf.namesInUse.isEmpty() ? new ArrayList<>() : shelf.runsIn(rows);
        for (int first = 0, last = 0; first < runs.size(); first = ++last) {
          while (last + 1 < runs.size()
              && Arrays.equals(runs.get(last).rows.stop, runs.get(last + 1).rows.start)) {
            last++;
          }
          KeyRange stretch = new KeyRange(runs.get(first).rows.start, runs.get(last).rows.stop);
          requests.add(request.clone().addRanges(stretch.within(rows).toProto()).build());
        }
      }
    }
    return requests;
  }

  private static Proto.Request.Builder fillOf(Shelf shelf, Set<ByteString> names) {
    return Proto.Request.newBuilder()
        .addAllFamilies(shelf.families)
        .setSpentMs(Integer.MAX_VALUE)
        .setFill(Proto.Fill.newBuilder().addAllSegments(names));
  }

  private List<Proto.Request> takeDemands() {
    List<Proto.Request> requests = new ArrayList<>();
    Proto.Range rows = KeyRange.of(region.getRegionInfo()).toProto();
    synchronized (cache) {
      for (Shelf shelf : cache.shelvesOf(region.getRegionInfo().getTable())) {
        Shelf.Demand demand = shelf.demands.get(rows.getStart());
        if (demand != null && demand.ranges * BYTES_PER_MISS >= storedBytes(shelf)) {
          shelf.demands.remove(rows.getStart());
          demand.names.forEach(name -> shelf.namesInUse.put(name, System.nanoTime()));
          requests.add(fillOf(shelf, demand.names).addRanges(rows).build());
        }
      }
    }
    return requests;
  }

  private long storedBytes(Shelf shelf) {
    return shelf.families.stream()
        .map(family -> region.getStore(family.toByteArray()))
        .mapToLong(store -> store == null ? 0 : store.getStorefilesSize())
        .sum();
  }

  private void refill(List<Proto.Request> requests) throws IOException, InterruptedException {
    runner.checkSwitch();
    // Not by Runner.lease, whose histogram is of the time that callers wait.
    WorkerPool pool = runner.engine.refillWorker;
    try (WorkerPool.Lease lease = pool.lease("", Claim.NOW_OR_NEVER, runner.metrics,
             () -> Worker.start(runner.settings, "", pool.role))) {
      for (Proto.Request request : requests) {
        for (Proto.Range.Builder rest = request.getRanges(0).toBuilder();;) {
          Proto.Range covered =
              runPage(request.toBuilder().setRanges(0, rest).build(), lease.worker);
          if (covered.getStop().equals(rest.getStop())) {
            break;
          }
          rest.setStart(covered.getStop());
        }
      }
      runner.metrics.counter(Metric.CACHE_REFILLS).increment();
    }
  }

  /** It rests for as long as it has worked, so refills take at most half of one core. */
  private Proto.Range runPage(Proto.Request page, Worker worker)
      throws IOException, InterruptedException {
    for (long waited = 0; waited < LONGEST_WAIT_MS && runner.engine.runsQueries();
         waited += WAIT_STEP_MS) {
      Thread.sleep(WAIT_STEP_MS);
    }
    long began = System.nanoTime();
    Proto.Reply reply = runner.refill(new Request(page, region), worker);
    TimeUnit.NANOSECONDS.sleep(System.nanoTime() - began);
    return reply.getCovered();
  }
}
