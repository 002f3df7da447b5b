package harrow.shim;

import static com.google.protobuf.ByteString.copyFrom;

import com.google.protobuf.ByteString;
import harrow.shim.cache.CacheKeeper;
import harrow.shim.cache.CacheSession.Purpose;
import harrow.shim.cache.ColumnCache;
import harrow.shim.hbase.Internals;
import harrow.shim.plugin.Plugin;
import harrow.shim.proto.Proto;
import harrow.shim.proto.WorkerProto;
import harrow.shim.read.Access;
import harrow.shim.read.Cutter;
import harrow.shim.read.Page;
import harrow.shim.read.Request;
import harrow.shim.worker.Claim;
import harrow.shim.worker.Worker;
import harrow.shim.worker.WorkerPool;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.metrics.MetricRegistry;
import org.apache.hadoop.hbase.regionserver.Region;

/** Runs requests on one region's workers, on an RPC handler's thread, as the caller. */
public final class Runner implements AutoCloseable {
  public final RegionCoprocessorEnvironment environment;
  public final Region region;
  public final Settings settings;
  public final MetricRegistry metrics;
  public final Engine engine;
  public final ColumnCache cache;
  final List<Plugin> plugins;
  private final Cutter cutter = new Cutter();

  Runner(RegionCoprocessorEnvironment environment) {
    this.environment = environment;
    region = environment.getRegion();
    settings = new Settings(environment.getConfiguration());
    metrics = environment.getMetricRegistryForRegionServer();
    Metric.register(metrics);
    plugins = Plugin.of(region.getTableDescriptor());
    engine = Engine.acquire(settings);
    for (Plugin plugin : plugins) {
      engine.workers.retain(plugin.hash);
      engine.hopWorkers.retain(plugin.hash);
      engine.triggerWorkers.retain(plugin.hash);
    }
    cache = CacheKeeper.join(this);
  }

  public Proto.Reply run(Request request) throws IOException {
    return run(request, engine.workers, settings.safeObservers);
  }

  /** The same for a walk's hop, which has workers of its own and calls no further. */
  public Proto.Reply runHop(Request request, Collection<String> safeObservers) throws IOException {
    if (!request.isPage()) {
      throw Failure.malformed();
    }
    return run(request, engine.hopWorkers, safeObservers);
  }

  private Proto.Reply run(Request request, WorkerPool pool, Collection<String> safeObservers)
      throws IOException {
    metrics.counter(Metric.CALLS).increment();
    try {
      Proto.Reply reply = runPage(request, pool, safeObservers);
      if (!request.message.hasFill()) {
        metrics.counter(Metric.ROWS).increment(reply.getRowsRead());
        metrics.counter(Metric.CACHED_ROWS).increment(reply.getRowsCached());
      }
      return reply;
    } catch (Failure e) {
      if (e.code == Failure.NO_PATH || e.code == Failure.BUSY) {
        metrics.counter(e.code == Failure.BUSY ? Metric.REFUSALS : Metric.FALLBACKS).increment();
      }
      throw e;
    }
  }

  private Proto.Reply runPage(Request request, WorkerPool pool, Collection<String> safeObservers)
      throws IOException {
    checkSwitch();
    checkWhole();
    // What a method or a walk reads is checked as it asks for it.
    boolean asks = !request.isPage();
    String fallback = asks ? null : Access.check(region, request.scan, safeObservers);
    Claim claim = pool == engine.workers
        ? new Claim(Internals.callerName(), request.message.getSpentMs(), !asks)
        : Claim.NOW_OR_NEVER;
    try (WorkerPool.Lease lease = lease(pool, request.plugin(), claim);
         Internals.Quota quota = Internals.takeQuota(environment);
         Page page = new Page(this, request.plugin(), purposeOf(request))) {
      page.awaitCap(request, lease.worker);
      page.checkCaller();
      ByteString table = copyFrom(region.getRegionInfo().getTable().getName());
      WorkerProto.Call.Builder call =
          asks ? WorkerProto.Call.newBuilder().setTable(table) : page.open(request, fallback);
      List<ByteString> cuts = asks ? Collections.emptyList() : page.cut(cutter, settings.workers);
      if (!cuts.isEmpty()) {
        return Proto.Reply.newBuilder().addAllCuts(cuts).build();
      }
      try {
        Proto.Reply reply = page.run(lease.worker, call.setRequest(request.message));
        return reply.toBuilder().setPath(page.path()).setReason(page.reason()).build();
      } finally {
        metrics.counter(Metric.FALLBACKS).increment(page.fellBack() ? 1 : 0);
        metrics.counter(Metric.BYTES).increment(page.bytesRead());
        // A scanner charges for its own blocks.
        quota.charge(page.blockBytesRead());
      }
    }
  }

  private static Purpose purposeOf(Request request) {
    return request.message.hasFill() ? Purpose.WARM : Purpose.QUERY;
  }

  /** Runs a page that fills the cache, for no caller. No row leaves it, so it needs no right. */
  public Proto.Reply refill(Request request, Worker worker) throws IOException {
    checkSwitch();
    try (Page page = new Page(this, "", Purpose.REFILL)) {
      page.awaitCap(request, worker);
      try {
        return page.run(worker, page.open(request, null).setRequest(request.message));
      } finally {
        metrics.counter(Metric.BYTES).increment(page.bytesRead());
      }
    }
  }

  /** A worker that has loaded the plugin with that hash or, for an empty hash, none. */
  public WorkerPool.Lease lease(WorkerPool pool, String hash, Claim claim) throws IOException {
    if (!hash.isEmpty()) {
      checkPlugin(hash);
    }
    // Queries yield to the server's own work, but a trigger is part of that.
    return pool.lease(
        hash, claim, metrics, () -> start(hash, pool == engine.triggerWorkers ? 0 : 10));
  }

  private Worker start(String hash, int niceness) throws IOException {
    if (hash.isEmpty()) {
      return Worker.start(settings, hash, niceness);
    }
    WorkerProto.Call.Builder load = WorkerProto.Call.newBuilder().setPlugin(copyFrom(binary(hash)));
    Worker worker = Worker.start(settings, hash, niceness);
    try (Page page = new Page(this)) {
      page.run(worker, load);
      return worker;
    } catch (IOException | RuntimeException e) {
      worker.close();
      throw e;
    }
  }

  byte[] binary(String hash) throws IOException {
    checkPlugin(hash);
    return engine.catalog.binary(environment.getConnection(), hash);
  }

  private void checkPlugin(String hash) throws Failure {
    if (!settings.userCode) {
      throw new Failure(Failure.PLUGIN, "this server has hbase.coprocessor.user.enabled off");
    }
    if (plugins.stream().noneMatch(plugin -> plugin.hash.equals(hash))) {
      throw new Failure(Failure.REPLACED, "a region has another version of the plugin, or none");
    }
  }

  public boolean paused() throws IOException {
    return engine.catalog.paused(environment.getConnection());
  }

  public void checkSwitch() throws IOException {
    if (paused()) {
      throw new Failure(
          Failure.PAUSED, "Harrow is paused on this cluster; `harrow resume` ends that");
    }
  }

  /** Whether a load or a copy has yet to finish the table. A clone's mark counts for nothing. */
  boolean unfinished() {
    TableDescriptor table = region.getTableDescriptor();
    String mark = table.getValue("harrow.unfinished");
    return mark != null && mark.split(" ")[0].equals(table.getTableName().getNameAsString());
  }

  private void checkWhole() throws Failure {
    if (unfinished()) {
      throw new Failure(Failure.UNFINISHED,
          "table " + region.getRegionInfo().getTable() + " is being replaced by a load or a copy");
    }
  }

  @Override
  public void close() {
    CacheKeeper.leave(this);
    for (Plugin plugin : plugins) {
      engine.workers.release(plugin.hash);
      engine.hopWorkers.release(plugin.hash);
      engine.triggerWorkers.release(plugin.hash);
    }
    engine.release();
  }
}
