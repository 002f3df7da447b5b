package harrow.shim.walk;

import com.google.protobuf.ByteString;
import harrow.shim.Failure;
import harrow.shim.Metric.Latency;
import harrow.shim.Runner;
import harrow.shim.proto.Proto;
import harrow.shim.proto.WorkerProto;
import harrow.shim.read.Access;
import harrow.shim.read.Request;
import harrow.shim.worker.Watchdog;
import harrow.shim.write.Waiting;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.hadoop.hbase.TableName;

/**
 * Makes one call's hops. Most run as the server's user, so the caller's rights are checked here.
 *
 * <p>A hop waits for no other server, and so few handlers may wait for hops that every call queue
 * keeps one to serve them. So walks cannot deadlock.
 */
public final class Coordinator implements AutoCloseable {
  private final Runner runner;
  private final Supplier<IOException> abandoned;
  private Waiting waiting;

  /** `abandoned` gives null until the call is to end. */
  public Coordinator(Runner runner, Supplier<IOException> abandoned) {
    this.runner = runner;
    this.abandoned = abandoned;
  }

  /** Takes a place among the server's waiting calls, unless it has one. */
  private void admit() throws Failure {
    if (waiting == null) {
      waiting = Waiting.enterForWalk(runner);
    }
  }

  public WorkerProto.Regions locate(byte[] table) throws IOException {
    return await(runner.engine.peers.locate(runner.environment, nameOf(table)));
  }

  public WorkerProto.RoundAnswer hop(WorkerProto.Round round) throws IOException {
    TableName table = nameOf(round.getTable().toByteArray());
    boolean foreign = !table.equals(runner.region.getTableDescriptor().getTableName());
    boolean rightsChecked = false;
    WorkerProto.RoundAnswer.Builder answer = WorkerProto.RoundAnswer.newBuilder();
    try {
      admit();
      if (foreign) {
        rightsChecked = Access.checkElsewhere(runner.region, table, round.getFamiliesList());
      } else {
        checkOwnTable(round.getFamiliesList());
      }
    } catch (Failure e) {
      return answer.setError(e.toProto()).build();
    }
    List<Future<Proto.HopReplies>> calls = new ArrayList<>();
    FutureTask<Proto.HopReplies> own = null; // This thread would only wait otherwise.
    for (WorkerProto.Round.Batch batch : round.getBatchesList()) {
      Proto.Hops hops = batch.getHops()
                            .toBuilder()
                            .setProtocol(Proto.Protocol.CURRENT_VALUE)
                            .setForeign(foreign)
                            .setRightsChecked(rightsChecked)
                            .build();
      byte[] row = batch.getRow().toByteArray();
      if (!isHere(hops)) {
        calls.add(runner.engine.peers.hopAway(runner.environment, table, row, hops));
      } else if (own == null && !foreign) {
        own = Peers.hopHere(runner, hops);
        calls.add(own);
      } else {
        calls.add(runner.engine.peers.hopBeside(runner.environment, table, row, hops));
      }
    }
    if (own != null) {
      own.run();
    }
    long began = System.nanoTime();
    for (Future<Proto.HopReplies> call : calls) {
      answer.addAnswers(await(call));
    }
    Latency.PEER_WAIT.since(began, runner.metrics);
    return answer.build();
  }

  private boolean isHere(Proto.Hops hops) {
    String region = hops.getCalls(0).getRegion().toStringUtf8();
    return runner.environment.getOnlineRegions().getRegion(region) != null;
  }

  private void checkOwnTable(List<ByteString> families) throws IOException {
    Proto.Request all = Request.forAllOf(runner.region).addAllFamilies(families).build();
    Access.requireAll(
        runner.region, new Request(all, runner.region).scan, runner.settings.safeObservers);
  }

  private static TableName nameOf(byte[] table) throws Failure {
    try {
      return TableName.valueOf(table);
    } catch (IllegalArgumentException e) {
      throw Failure.malformed();
    }
  }

  // It never interrupts a call: one to this server may be reading a file that others share.
  private <T> T await(Future<T> call) throws IOException {
    while (abandoned.get() == null) {
      try {
        return call.get(Watchdog.INTERVAL_MS, TimeUnit.MILLISECONDS);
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
