package harrow.shim.walk;

import harrow.shim.Failure;
import harrow.shim.HarrowCoprocessor;
import harrow.shim.Runner;
import harrow.shim.hbase.Internals;
import harrow.shim.proto.Proto;
import harrow.shim.read.Access;
import harrow.shim.read.Request;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.regionserver.Region;

/** Serves a batch of a walk's pages, each on its own region of one table. */
public final class HopServer {
  private static final int ENOUGH_BYTES = 1 << 20;
  private static final long ENOUGH_NANOS = TimeUnit.SECONDS.toNanos(1);

  private HopServer() {}

  /** `called` is the region that the RPC has named. */
  public static Proto.HopReplies serve(Runner called, Proto.Hops hops) throws IOException {
    Collection<String> safe = called.settings.safeObservers;
    if (hops.getForeign()) {
      safe =
          hops.getRightsChecked() ? Collections.singleton(Access.RIGHTS) : Collections.emptySet();
    }
    Proto.HopReplies.Builder replies = Proto.HopReplies.newBuilder();
    long start = System.nanoTime();
    long bytes = 0;
    for (Proto.Hops.Call call : hops.getCallsList()) {
      Proto.Reply reply = run(called, call, safe);
      replies.addReplies(reply);
      bytes += reply.getSerializedSize();
      if (bytes > ENOUGH_BYTES || System.nanoTime() - start > ENOUGH_NANOS) {
        break;
      }
    }
    return replies.build();
  }

  private static Proto.Reply run(Runner called, Proto.Hops.Call call, Collection<String> safe)
      throws IOException {
    try {
      Runner runner = find(called, call.getRegion().toStringUtf8());
      return runner.runHop(new Request(call.getRequest(), runner.region), safe);
    } catch (DoNotRetryIOException e) {
      throw e;
    } catch (IOException e) {
      Failure failure =
          e instanceof Failure ? (Failure) e : new Failure(Failure.UNAVAILABLE, e.toString());
      return Proto.Reply.newBuilder().setError(failure.toProto()).build();
    }
  }

  private static Runner find(Runner called, String name) throws Failure {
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
