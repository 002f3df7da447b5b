package harrow.shim.index;

import harrow.shim.Failure;
import harrow.shim.Runner;
import harrow.shim.hbase.Internals;
import harrow.shim.hbase.Stores;
import harrow.shim.read.KeyRange;
import harrow.shim.write.OtherTables;
import harrow.shim.write.Waiting;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.regionserver.Region;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Vouches for one index on one open region. An index is trusted only for the rows of regions that
 * vouch for it, and others are scanned.
 *
 * <p>The region may have run without the shim, or either table may have been restored. So first the
 * keeper catches up: it writes the entries of all cells that are newer than the region's last
 * Coverage. Then it records a new one, and from time to time moves that on, so that little is left
 * to do at the next opening.
 */
public final class IndexKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(IndexKeeper.class);
  private static final long FIRST_TRY_MS = 50; // By then HBase has finished the opening.
  private static final long RETRY_MS = 5000;
  private static final long RENEWAL_NANOS = TimeUnit.MINUTES.toNanos(1);
  /** Callers wait only for a catch-up that is quick. */
  private static final long QUICK_NANOS = TimeUnit.SECONDS.toNanos(2);

  public final Index index;
  private final Runner runner;
  private final Region region;
  private final KeyRange range;
  private long newestFileAtOpening;

  // Guarded by this.
  private volatile Future<?> timer;
  private CompletableFuture<Void> pending;
  private long pendingSince;

  private final Object recording = new Object(); // Guards these.
  private final Set<Thread> loading = new HashSet<>();
  private int loads;
  private volatile Coverage recorded;
  private volatile long recordedAt;

  public IndexKeeper(Runner runner, Index index) {
    this.runner = runner;
    this.index = index;
    region = runner.region;
    range = KeyRange.of(region.getRegionInfo());
  }

  /** Call it as the region opens, before a compaction can change its files. */
  public synchronized void start() {
    if (region.getRegionInfo().getReplicaId() == RegionInfo.DEFAULT_REPLICA_ID
        && region.getStore(index.family) != null) {
      newestFileAtOpening = Stores.newestFileMs(region, index.family);
      timer = runner.engine.keeping.scheduleWithFixedDelay(
          this::tick, FIRST_TRY_MS, RETRY_MS, TimeUnit.MILLISECONDS);
    }
  }

  private void tick() {
    Coverage last = recorded;
    if (!hasVouched()
        || (System.nanoTime() - recordedAt > RENEWAL_NANOS
            && last.through != Internals.readPointOf(region))) {
      renew();
    }
  }

  /** For a handler. Returns once the region vouches, or throws NO_PATH with what keeps it back. */
  public void vouch() throws IOException {
    LateObservers.check(region, runner.settings);
    Waiting place = Waiting.enterForTable(runner, false);
    try {
      CompletableFuture<Void> work;
      long patience;
      synchronized (this) {
        work = renew();
        patience = pendingSince + QUICK_NANOS - System.nanoTime();
      }
      work.get(patience, TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw new Failure(Failure.UNAVAILABLE, Failure.gist(e));
    } catch (TimeoutException | InterruptedException e) {
      throw new Failure(
          Failure.UNAVAILABLE, "it is catching up with writes that it may have missed");
    } finally {
      place.close();
    }
  }

  public boolean hasVouched() {
    Coverage last = recorded;
    return last != null && last.opening != Coverage.NOTHING;
  }

  private synchronized CompletableFuture<Void> renew() {
    if (pending == null || pending.isDone()) {
      pending = new CompletableFuture<>();
      pendingSince = System.nanoTime();
      new Renewal(pending).proceed(0);
    }
    return pending;
  }

  /** Runs a page at a time, so that a long one does not hold up those of other regions. */
  private final class Renewal {
    private final CompletableFuture<Void> done;
    private Coverage aim;
    private int loadsBefore;
    private long after;
    private byte[] next; // Null if nothing is left to read.

    Renewal(CompletableFuture<Void> done) {
      this.done = done;
    }

    void proceed(long delayNanos) {
      try {
        runner.engine.keeping.schedule(this::step, delayNanos, TimeUnit.NANOSECONDS);
      } catch (RejectedExecutionException e) {
        done.completeExceptionally(e);
      }
    }

    private void step() {
      try {
        if (timer == null || timer.isCancelled() || Internals.openingOf(region) < 0) {
          throw new IOException("the region is not open");
        }
        if (aim == null) {
          use(this::plan);
        }
        if (next != null) {
          runner.checkSwitch();
          IndexWriter.BackfillPage page =
              new IndexWriter(runner, index).catchUp(new KeyRange(next, range.stop), after);
          next = Arrays.equals(page.stop, range.stop) ? null : page.stop;
          if (next != null) {
            proceed(runner.engine.throttle.nanosToWaitAfter(page.bytes));
            return;
          }
        }
        synchronized (recording) {
          if (!loading.isEmpty() || loads != loadsBefore) {
            throw new IOException("files are being loaded");
          }
          use((connection, entries) -> record(entries, aim));
        }
        done.complete(null);
      } catch (IOException | RuntimeException | LinkageError e) {
        LOG.debug("Harrow cannot vouch for {} yet", index.entries, e);
        recordedAt = System.nanoTime() - RENEWAL_NANOS;
        done.completeExceptionally(e);
      }
    }

    private void plan(Connection connection, Table entries) throws IOException {
      synchronized (recording) {
        loadsBefore = loads;
      }
      long dataEpoch = Internals.epochOf(connection, index.table);
      long indexEpoch = Internals.epochOf(connection, index.entries);
      aim = new Coverage(
          range, Internals.openingOf(region), Internals.readPointOf(region), dataEpoch, indexEpoch);
      Coverage own = Coverage.read(entries, range).get(Coverage.keyOf(range));
      if (LateObservers.find(region, runner.settings) != null) {
        aim = new Coverage(range, Coverage.NOTHING, Coverage.NOTHING, dataEpoch, indexEpoch);
        return;
      }
      if (own != null && own.opening == aim.opening && own.isOf(dataEpoch, indexEpoch)) {
        return;
      }
      Collection<Coverage> records = own != null && own.isOf(dataEpoch, indexEpoch)
          ? Collections.singleton(own)
          : Coverage.read(entries, null).values();
      // A build fills a range only once it has a record, so this one's cells are still to come.
      if (index.building() && recorded == null
          && records.stream().noneMatch(
              it -> it.range.contains(range.start) || range.contains(it.range.start))) {
        return;
      }
      if (own != null && own.indexEpoch == indexEpoch && newestFileAtOpening < dataEpoch) {
        after = own.through; // At most it was disabled: a restore would have left other files.
      } else {
        after = Coverage.through(range,
            records.stream()
                .filter(it -> it.isOf(dataEpoch, indexEpoch))
                .collect(Collectors.toList()));
      }
      next = range.start;
    }
  }

  private void record(Table entries, Coverage coverage) throws IOException {
    coverage.write(entries);
    recorded = coverage;
    recordedAt = System.nanoTime();
  }

  private void use(OtherTables.Work work) throws Failure {
    if (!runner.engine.otherTables.use(runner, index.entries, false, work)) {
      throw new Failure(Failure.INVALID, "the table " + index.entries + " has been dropped");
    }
  }

  /** Files are about to come in with no entries, so the region takes back its word. */
  public void beforeLoad() throws IOException {
    synchronized (recording) {
      runner.engine.otherTables.use(runner, index.entries, false, (connection, entries) -> {
        for (Coverage it : Coverage.read(entries, range).values()) {
          record(entries,
              new Coverage(range, Coverage.NOTHING, it.through, it.dataEpoch, it.indexEpoch));
        }
        Thread.sleep(IndexReader.TRUST_MS);
      });
      loading.add(Thread.currentThread());
      loads++;
    }
  }

  public void afterLoad() {
    synchronized (recording) {
      if (!loading.remove(Thread.currentThread())) {
        return;
      }
      loads++;
    }
    renew();
  }

  @Override
  public synchronized void close() {
    if (timer != null) {
      timer.cancel(false);
    }
  }
}
