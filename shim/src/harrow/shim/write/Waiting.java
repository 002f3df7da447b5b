package harrow.shim.write;

import harrow.shim.Failure;
import harrow.shim.Runner;
import harrow.shim.hbase.CallQueue;
import harrow.shim.hbase.Internals;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * A handler's place among those that wait for another call. Every queue keeps handlers that wait
 * for nothing, so servers cannot all be waiting for each other.
 *
 * <p>Walks, look-ups and clients' writes may take half of a queue's handlers. A nested call, which
 * serves a trigger's write, may go on to three quarters, so those that wait for it cannot keep it
 * out. It waits only for an index entry, and that for nothing.
 */
public final class Waiting implements AutoCloseable {
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

  private final Runner runner;
  private final List<AtomicInteger> counters = new ArrayList<>();

  private Waiting(Runner runner) {
    this.runner = runner;
  }

  public static Waiting enterForWalk(Runner runner) throws Failure {
    CallQueue queue = CallQueue.current(runner.settings);
    int walks = Math.min(runner.settings.waitingCalls, runner.settings.handlers / 2);
    if (walks <= 0 || queue.handlers < 2) {
      throw Failure.noPath("no handler of this server may wait for another (harrow.waiting.calls)");
    }
    Waiting place = new Waiting(runner);
    if (place.take("walks", walks) && place.take(queue.name, queue.handlers / 2)) {
      return place;
    }
    throw new Failure(
        Failure.BUSY, "the server has its limit of " + walks + " walks (harrow.waiting.calls)");
  }

  /** For a call of OtherTables. A thread that is no handler needs no place. */
  public static Waiting enterForTable(Runner runner, boolean nested) throws Failure {
    Waiting place = new Waiting(runner);
    if (!Internals.inCall()) {
      return place;
    }
    CallQueue queue = CallQueue.current(runner.settings);
    int budget = nested ? queue.handlers - Math.max(1, queue.handlers / 4) : queue.handlers / 2;
    // Such a call waits for the priority handlers, and so keeps none of those that it needs.
    boolean waitsAbove = queue.ordinary() && CallQueue.cramped();
    if (budget == 0 && !waitsAbove) {
      throw new Failure(Failure.INVALID,
          "the call would have to wait on the only handler that writes hbase:meta; give each call"
              + " queue three handlers (hbase.regionserver.handler.count), or raise"
              + " hbase.regionserver.metahandler.count");
    }
    // A moment lets a place come free, where a refused stock client would sleep for longer.
    long giveUp = System.nanoTime() + (waitsAbove ? PATIENCE_NANOS : 0);
    while (!place.take(queue.name, Math.max(1, budget))
        || !(nested || place.take("tables", Math.max(1, runner.settings.handlers / 2)))) {
      if (System.nanoTime() - giveUp >= 0) {
        throw new Failure(Failure.BUSY,
            "as many handlers are waiting for other servers as hbase.regionserver.handler.count"
                + " allows");
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
    return place;
  }

  /** If that counter is at its budget, gives back all that it has taken. */
  private boolean take(String name, int budget) {
    // Shared with shims from other jars, so it is of a class that they all know.
    AtomicInteger counter = (AtomicInteger) runner.environment.getSharedData().computeIfAbsent(
        "waiting." + name, key -> new AtomicInteger());
    if (counter.getAndUpdate(count -> count < budget ? count + 1 : count) >= budget) {
      close();
      return false;
    }
    return counters.add(counter);
  }

  @Override
  public void close() {
    counters.forEach(AtomicInteger::decrementAndGet);
    counters.clear();
  }
}
