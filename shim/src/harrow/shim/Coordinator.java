package harrow.shim;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.hadoop.hbase.TableName;

/**
 * Makes one call's hops. They run as the server's user, so the caller's rights are checked here.
 *
 * <p>A hop waits for no other server, and so few handlers may wait for hops that every call queue
 * keeps one to serve them. So walks cannot deadlock.
 */
final class Coordinator implements AutoCloseable {
  private final Runner runner;
  private final Supplier<IOException> abandoned;
  private Waiting waiting;

  /** `abandoned` gives null until the call is to end. */
  Coordinator(Runner runner, Supplier<IOException> abandoned) {
    this.runner = runner;
    this.abandoned = abandoned;
  }

  /** Takes a place among the server's waiting calls, unless it has one. */
  private void admit() throws Failure {
    if (waiting == null) {
      waiting = Waiting.enterForWalk(runner);
    }
  }

  /** Returns Regions. */
  Fields locate(byte[] table) throws IOException {
    return await(runner.engine.peers.locate(runner.environment, nameOf(table)));
  }

  /** Takes a Round and returns a RoundAnswer. */
  Fields hop(Fields round) throws IOException {
    TableName table = nameOf(round.bytes(1));
    boolean foreign = !table.equals(runner.region.getTableDescriptor().getTableName());
    boolean rightsChecked = false;
    try {
      admit();
      if (foreign) {
        rightsChecked = Access.checkElsewhere(runner.region, table, round.list(2));
      } else {
        checkOwnTable(round.list(2));
      }
    } catch (Failure e) {
      return e.toReply();
    }
    List<Future<Fields>> calls = new ArrayList<>();
    for (byte[] bytes : round.list(3)) {
      Fields batch = Fields.parse(bytes);
      Fields hops = Fields.parse(batch.bytes(2)).add(2, foreign).add(3, rightsChecked);
      calls.add(runner.engine.peers.hop(runner.environment, table, batch.bytes(1), hops));
    }
    Fields answer = new Fields();
    for (Future<Fields> call : calls) {
      answer.add(2, await(call));
    }
    return answer;
  }

  private void checkOwnTable(List<byte[]> families) throws IOException {
    Fields fields = Request.whole(runner.region).fields;
    families.forEach(family -> fields.add(3, family));
    Access.requireAll(
        runner.region, new Request(fields, runner.region).scan, runner.settings.safeObservers);
  }

  private static TableName nameOf(byte[] table) throws Failure {
    try {
      return TableName.valueOf(table);
    } catch (IllegalArgumentException e) {
      throw Failure.malformed();
    }
  }

  // It never interrupts a call: one to this server may be reading a file that others share.
  private Fields await(Future<Fields> call) throws IOException {
    while (abandoned.get() == null) {
      try {
        return call.get(Page.WATCH_INTERVAL_MS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException e) {
        continue;
      } catch (ExecutionException e) {
        throw Failure.noPath("a hop failed: " + e.getCause());
      } catch (InterruptedException e) {
        throw new InterruptedIOException();
      }
    }
    throw abandoned.get();
  }

  @Override
  public void close() {
    if (waiting != null) {
      waiting.close();
    }
  }
}
