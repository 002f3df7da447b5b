package harrow.shim.walk;

import harrow.shim.Failure;
import harrow.shim.HarrowCoprocessor;
import harrow.shim.OpenCall;
import harrow.shim.Runner;
import harrow.shim.hbase.Internals;
import harrow.shim.proto.Proto;
import harrow.shim.read.Access;
import harrow.shim.read.Request;
import harrow.shim.worker.Claim;
import harrow.shim.worker.Worker;
import harrow.shim.worker.WorkerPool;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.regionserver.Region;

/** Serves a batch of a walk's pages, each on its own region of one table. */
public final class HopServer {
  private static final int ENOUGH_BYTES = 1 << 20;
  private static final long ENOUGH_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int MOST_TOGETHER = 16;

  private final Runner called;
  private final Collection<String> safeObservers;
  private final Proto.HopReplies.Builder replies = Proto.HopReplies.newBuilder();
  private long bytes;

  private HopServer(Runner called, Collection<String> safeObservers) {
    this.called = called;
    this.safeObservers = safeObservers;
  }

  /** `called` is the region that the RPC has named. It may answer only the first of the calls. */
  public static Proto.HopReplies serve(Runner called, Proto.Hops hops) throws IOException {
    Collection<String> safe = called.settings.safeObservers;
    if (hops.getForeign()) {
      safe =
          hops.getRightsChecked() ? Collections.singleton(Access.RIGHTS) : Collections.emptySet();
    }
    return new HopServer(called, safe).serve(hops.getCallsList());
  }

  private Proto.HopReplies serve(List<Proto.Hops.Call> calls) throws IOException {
    long start = System.nanoTime();
    for (List<Proto.Hops.Call> rest = calls; !rest.isEmpty();) {
      int answered = replies.getRepliesCount();
      if (rest.size() > 1 && mayShareWorker(rest.get(0))) {
        runTogether(rest);
      }
      if (replies.getRepliesCount() == answered) {
        runAlone(rest.get(0));
      }
      if (bytes > ENOUGH_BYTES || System.nanoTime() - start > ENOUGH_NANOS) {
        break;
      }
      rest = calls.subList(replies.getRepliesCount(), calls.size());
    }
    return replies.build();
  }

  private void runAlone(Proto.Hops.Call call) throws IOException {
    try {
      Runner runner = find(call);
      add(runner.runHop(new Request(call.getRequest(), runner.region), safeObservers));
    } catch (IOException e) {
      addError(e);
    }
  }

  /**
   * Hands the first of the calls to one worker at once, since to wake it takes longer than a small
   * hop does. It may answer none.
   */
  private void runTogether(List<Proto.Hops.Call> calls) throws IOException {
    WorkerPool.Lease lease = leaseOrNull();
    if (lease == null) {
      return;
    }
    Deque<OpenCall> queued = new ArrayDeque<>();
    try {
      queue(calls, lease.worker, queued);
      // A call that is left half done hides the replies to those after it.
      while (!queued.isEmpty() && lease.worker.owes(queued.size())) {
        try (OpenCall call = queued.remove()) {
          add(call.runner.finishHop(call));
        } catch (IOException e) {
          addError(e);
        }
      }
    } finally {
      queued.forEach(OpenCall::close);
      lease.close();
    }
  }

  /** A client's hops can be cancelled one by one, and a plugin has workers of its own. */
  private static boolean mayShareWorker(Proto.Hops.Call call) {
    return !call.getRequest().hasStatement() && Request.pluginOf(call.getRequest()).isEmpty();
  }

  private WorkerPool.Lease leaseOrNull() {
    try {
      return called.lease(called.engine.hopWorkers, "", Claim.NOW_OR_NEVER);
    } catch (IOException e) {
      return null; // The call will meet that again when it runs alone.
    }
  }

  private void queue(List<Proto.Hops.Call> calls, Worker worker, Deque<OpenCall> queued) {
    try {
      for (Proto.Hops.Call call : calls.subList(0, Math.min(calls.size(), MOST_TOGETHER))) {
        Runner runner = find(call);
        Request request = new Request(call.getRequest(), runner.region);
        if (!mayShareWorker(call) || !request.isPage()) {
          return;
        }
        queued.add(runner.queueHop(request, safeObservers, worker));
      }
    } catch (IOException e) {
      // The call will meet that again when it runs alone.
    }
  }

  private void add(Proto.Reply reply) {
    replies.addReplies(reply);
    bytes += reply.getSerializedSize();
  }

  private void addError(IOException e) throws IOException {
    if (e instanceof DoNotRetryIOException) {
      throw e;
    }
    Failure failure =
        e instanceof Failure ? (Failure) e : new Failure(Failure.UNAVAILABLE, e.toString());
    add(Proto.Reply.newBuilder().setError(failure.toProto()).build());
  }

  private Runner find(Proto.Hops.Call call) throws Failure {
    String name = call.getRegion().toStringUtf8();
    Region region = called.environment.getOnlineRegions().getRegion(name);
    if (region != null
        && region.getRegionInfo().getTable().equals(called.region.getRegionInfo().getTable())) {
      for (RegionCoprocessor coprocessor : Internals.coprocessors(region)) {
        if (coprocessor instanceof HarrowCoprocessor) {
          return ((HarrowCoprocessor) coprocessor).runner();
        }
      }
    }
    throw new Failure(Failure.UNAVAILABLE, "region " + name + " is not open here with this shim");
  }
}
