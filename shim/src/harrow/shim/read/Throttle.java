package harrow.shim.read;

/** Holds the calls of a server, together, to so many bytes a second. */
public final class Throttle {
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private final long bytesPerSecond;
  private long paidUntil = System.nanoTime();

  /** A rate of 0 is no limit. */
  public Throttle(long bytesPerSecond) {
    this.bytesPerSecond = bytesPerSecond;
  }

  /** The most to read at once, so that no wait is long. */
  int portion() {
    return (int) (bytesPerSecond <= 0 ? Integer.MAX_VALUE : Math.min(1 << 30, bytesPerSecond / 10));
  }

  /** How long the reads so far take to pay for. */
  long debtNanos() {
    return nanosToWaitAfter(0);
  }

  /** Records a read, and returns how long to wait before the next. */
  public synchronized long nanosToWaitAfter(long bytes) {
    if (bytesPerSecond <= 0) {
      return 0;
    }
    long now = System.nanoTime();
    long wait = Math.max(paidUntil - now, 0) + bytes * NANOS_PER_SECOND / bytesPerSecond;
    paidUntil = now + wait;
    return wait;
  }
}
