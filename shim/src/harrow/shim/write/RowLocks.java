package harrow.shim.write;

import harrow.shim.Failure;
import harrow.shim.hbase.Internals;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.hbase.regionserver.Region;

/**
 * Keeps triggers from waiting on each other's rows. A trigger runs under the lock of its row, so if
 * two write to each other's rows, neither lock would come free. So a trigger's write waits only
 * for a moment, of random length. Then its batch fails, and lets go, and its client tries again.
 */
public final class RowLocks implements AutoCloseable {
  private static final int LEAST_PATIENCE_MS = 10;
  private static final int MOST_PATIENCE_MS = 100;

  private final List<Region.RowLock> held = new ArrayList<>();

  /** Returns once a write of the row would not have to wait. Throws BUSY if that takes long. */
  public static void awaitFree(Region region, byte[] row) throws IOException {
    Lock lock = Internals.sharedLockOf(region, row);
    if (lock == null) {
      return;
    }
    int patience = ThreadLocalRandom.current().nextInt(LEAST_PATIENCE_MS, MOST_PATIENCE_MS);
    try {
      if (!lock.tryLock(patience, TimeUnit.MILLISECONDS)) {
        throw new Failure(Failure.BUSY, "another write holds a row that a trigger writes to");
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
    lock.unlock();
  }

  /** HBase would take this lock only after the row's index entries have been written. */
  public void take(Region region, byte[] row) throws IOException {
    awaitFree(region, row);
    held.add(region.getRowLock(row, true));
  }

  @Override
  public void close() {
    held.forEach(Region.RowLock::release);
  }
}
