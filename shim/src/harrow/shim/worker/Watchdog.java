package harrow.shim.worker;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the watches of all running calls from one task. With a task each, every call would wake the
 * timer's thread, which costs as much as a look-up does.
 */
public final class Watchdog {
  public static final long INTERVAL_MS = 100;
  private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);

  private final ScheduledExecutorService timer;
  private final Set<Runnable> watches = ConcurrentHashMap.newKeySet();
  private Future<?> task; // Null once a round has found nothing to watch.

  public Watchdog(ScheduledExecutorService timer) {
    this.timer = timer;
  }

  /** Throws RejectedExecutionException if the timer has been shut down. */
  public synchronized void add(Runnable watch) {
    if (task == null) {
      task = timer.scheduleWithFixedDelay(
          this::runRound, INTERVAL_MS, INTERVAL_MS, TimeUnit.MILLISECONDS);
    }
    watches.add(watch);
  }

  public void remove(Runnable watch) {
    watches.remove(watch);
  }

  private void runRound() {
    for (Runnable watch : watches) {
      try {
        watch.run();
      } catch (RuntimeException e) {
        LOG.warn("Harrow could not watch a call", e);
      }
    }
    synchronized (this) {
      if (watches.isEmpty()) {
        task.cancel(false);
        task = null;
      }
    }
  }
}
