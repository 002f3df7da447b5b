package harrow.shim.hbase;

import harrow.shim.Settings;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of the server's queues of calls. Only its own handlers serve a call that has joined it.
 *
 * <p>A dozen settings shape the queues, and their defaults differ between releases. So the handlers
 * are counted instead, by their threads' names, as in
 * RpcServer.default.RWQ.Fifo.write.handler=3,queue=1,port=16020.
 */
public final class CallQueue {
  private static final Pattern HANDLER = Pattern.compile("(RpcServer\\..*)\\.handler=\\d+(,.*)");
  private static final String ORDINARY = "RpcServer.default.";
  /** A write, a trigger's write for it, and an index entry for that: each needs a handler. */
  private static final int LONGEST_CHAIN = 3;
  private static Map<String, Integer> sizes = Collections.emptyMap();

  public final String name;
  public final int handlers;

  private CallQueue(String name, int handlers) {
    this.name = name;
    this.handlers = handlers;
  }

  /** That of the calling handler. A scheduler that names its threads otherwise has one queue. */
  public static CallQueue current(Settings settings) {
    String name = queueOf(Thread.currentThread());
    return name == null ? new CallQueue(ORDINARY, settings.handlers)
                        : new CallQueue(name, sizes().getOrDefault(name, 1));
  }

  /** Whether some ordinary queue is too small for calls that wait for one another. */
  public static boolean cramped() {
    return sizes().entrySet().stream().anyMatch(
        it -> it.getKey().startsWith(ORDINARY) && it.getValue() < LONGEST_CHAIN);
  }

  /** The others serve hbase:meta and replication. */
  public boolean ordinary() {
    return name.startsWith(ORDINARY);
  }

  private static String queueOf(Thread thread) {
    Matcher parts = HANDLER.matcher(thread.getName());
    return parts.matches() ? parts.group(1) + parts.group(2) : null;
  }

  // All handlers have started before any region opens, and their number never changes.
  private static synchronized Map<String, Integer> sizes() {
    if (sizes.isEmpty()) {
      sizes = new HashMap<>();
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        sizes.merge(String.valueOf(queueOf(thread)), 1, Integer::sum);
      }
    }
    return sizes;
  }
}
