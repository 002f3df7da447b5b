package harrow.shim;

import static com.google.protobuf.ByteString.copyFrom;

import com.google.protobuf.ByteString;
import harrow.shim.cache.CacheSession.Purpose;
import harrow.shim.hbase.Internals;
import harrow.shim.proto.Proto;
import harrow.shim.proto.WorkerProto;
import harrow.shim.read.Cutter;
import harrow.shim.read.Page;
import harrow.shim.read.Request;
import harrow.shim.worker.Worker;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** A caller's request that has passed its checks, and holds its quota and what it will read. */
public final class OpenCall implements AutoCloseable {
  public final Runner runner;
  final Request request;
  private final Worker worker;
  private final Page page;
  private final Internals.Quota quota;
  private WorkerProto.Call.Builder call;

  private OpenCall(Runner runner, Request request, Worker worker, Supplier<Failure> verdict)
      throws IOException {
    this.runner = runner;
    this.request = request;
    this.worker = worker;
    Purpose purpose = request.message.hasFill() ? Purpose.WARM : Purpose.QUERY;
    page = new Page(runner, request.plugin(), purpose, verdict);
    quota = Internals.takeQuota(runner.environment);
  }

  /** `fallback` is why blocks will not do, or null. */
  static OpenCall open(Runner runner, Request request, String fallback, Worker worker,
      Supplier<Failure> verdict) throws IOException {
    OpenCall opened = new OpenCall(runner, request, worker, verdict);
    try {
      opened.page.awaitCap(request, worker);
      opened.page.checkCaller();
      opened.call = request.isPage() ? opened.page.open(request, fallback)
                                     : WorkerProto.Call.newBuilder().setTable(copyFrom(
                                         runner.region.getRegionInfo().getTable().getName()));
      return opened;
    } finally {
      if (opened.call == null) {
        opened.close();
      }
    }
  }

  /** Keys that share its rows among the server's workers, or none if one will do. */
  List<ByteString> cut(Cutter cutter) throws IOException {
    return request.isPage() ? page.cut(cutter, runner.settings.workers) : Collections.emptyList();
  }

  void queue() {
    worker.queue(call.setRequest(request.message).build().toByteArray());
  }

  /** Only after all that were queued before it. */
  Proto.Reply await() throws IOException {
    try {
      Proto.Reply reply = page.runQueued(worker);
      return reply.toBuilder().setPath(page.path()).setReason(page.reason()).build();
    } finally {
      runner.metrics.counter(Metric.FALLBACKS).increment(page.fellBack() ? 1 : 0);
      runner.metrics.counter(Metric.BYTES).increment(page.bytesRead());
      // A scanner charges for its own blocks.
      quota.charge(page.blockBytesRead());
    }
  }

  @Override
  public void close() {
    try {
      request.letGetsPass();
      page.close();
      request.letGetsPass();
    } finally {
      quota.close();
    }
  }
}
