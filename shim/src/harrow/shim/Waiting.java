package harrow.shim;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * A place among the handlers that wait for another server. There are fewer places than any call
 * queue has handlers, so servers cannot all be waiting for each other.
 */
final class Waiting implements AutoCloseable {
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

  private final AtomicInteger all;

  private Waiting(AtomicInteger all) {
    this.all = all;
  }

  /** Null if `budget` handlers are waiting already. */
  static Waiting tryEnter(Runner runner, int budget) {
    return tryEnter(runner, "waiting", budget);
  }

  private static Waiting tryEnter(Runner runner, String counter, int budget) {
    // Shared with shims from other jars, so it is of a class that they all know.
    AtomicInteger all = (AtomicInteger) runner.environment.getSharedData().computeIfAbsent(
        counter, key -> new AtomicInteger());
    boolean full = all.getAndUpdate(count -> count < budget ? count + 1 : count) >= budget;
    return full ? null : new Waiting(all);
  }

  /**
   * Gives a place a moment to come free, because a refused stock client sleeps for longer. A nested
   * call serves a trigger's write, whose sender has a place, so such calls are counted apart.
   */
  static Waiting enterForTable(Runner runner, boolean nested) throws Failure {
    int budget =
        nested ? (runner.settings.waitingOnTables + 1) / 2 : runner.settings.waitingOnTables;
    long giveUp = System.nanoTime() + PATIENCE_NANOS;
    do {
      Waiting place = tryEnter(runner, nested ? "waiting.nested" : "waiting", budget);
      if (place != null) {
        return place;
      }
      LockSupport.parkNanos(POLL_NANOS);
    } while (System.nanoTime() - giveUp < 0);
    throw new Failure(Failure.BUSY,
        budget + " handlers are waiting for other servers, the most"
            + " that hbase.regionserver.handler.count allows");
  }

  @Override
  public void close() {
    all.decrementAndGet();
  }
}
