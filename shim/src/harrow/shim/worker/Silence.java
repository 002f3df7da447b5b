package harrow.shim.worker;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.TimeUnit;

/**
 * Times a worker's silence, less what it spends waiting for a processor. It gets little of one that
 * the server has a use for, and to kill it for that would add a scan to the server's load.
 */
final class Silence {
  private static final long NANOS_PER_TICK = TimeUnit.MILLISECONDS.toNanos(10);
  // Among the fields of proc(5) that follow the program's name.
  private static final int STATE = 0;
  private static final int USER_TICKS = 11;
  private static final int SYSTEM_TICKS = 12;

  private final Path status;
  private long began;
  private long measuredAt;
  private long ticks;
  private long nanos;

  Silence(int process) {
    status = Paths.get("/proc", String.valueOf(process), "stat");
  }

  /** Call it often. `since` is the System.nanoTime() at which the silence began. */
  long measure(long since) {
    long now = System.nanoTime();
    if (since != began) {
      began = measuredAt = since;
      nanos = 0;
      ticks = -1;
    }
    nanos += ownShareOf(now - measuredAt);
    measuredAt = now;
    return nanos;
  }

  private long ownShareOf(long elapsed) {
    try {
      String line = new String(Files.readAllBytes(status), StandardCharsets.ISO_8859_1);
      String[] fields = line.substring(line.lastIndexOf(") ") + 2).split(" ");
      long before = ticks;
      ticks = Long.parseLong(fields[USER_TICKS]) + Long.parseLong(fields[SYSTEM_TICKS]);
      boolean ready = fields[STATE].equals("R") && before >= 0;
      return ready ? Math.min(elapsed, (ticks - before) * NANOS_PER_TICK) : elapsed;
    } catch (IOException e) {
      return elapsed;
    }
  }
}
