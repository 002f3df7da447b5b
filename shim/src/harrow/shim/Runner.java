package harrow.shim;

import static com.google.protobuf.ByteString.copyFrom;

import com.google.protobuf.ByteString;
import harrow.shim.Metric.Latency;
import harrow.shim.cache.CacheKeeper;
import harrow.shim.cache.CacheSession.Purpose;
import harrow.shim.cache.ColumnCache;
import harrow.shim.hbase.Internals;
import harrow.shim.plugin.Plugin;
import harrow.shim.proto.Proto;
import harrow.shim.proto.WorkerProto;
import harrow.shim.read.Access;
import harrow.shim.read.Cutter;
import harrow.shim.read.FewRows;
import harrow.shim.read.Page;
import harrow.shim.read.Request;
import harrow.shim.watch.Statement;
import harrow.shim.watch.Statements;
import harrow.shim.worker.Claim;
import harrow.shim.worker.Worker;
import harrow.shim.worker.WorkerPool;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.metrics.MetricRegistry;
import org.apache.hadoop.hbase.regionserver.Region;

/** Runs requests on one region's workers, on an RPC handler's thread, as the caller. */
public final class Runner implements AutoCloseable {
  public final RegionCoprocessorEnvironment environment;
  public final Region region;
  public final Settings settings;
  /** Those of hbase-site.xml, whatever the table's descriptor says. */
  public final Settings serverSettings;
  public final MetricRegistry metrics;
  public final Engine engine;
  public final ColumnCache cache;
  /** The stricter of the table's limit and the server's, or Long.MAX_VALUE. */
  public final long queryTimeoutMs;
  final List<Plugin> plugins;
  private final Cutter cutter = new Cutter();

  Runner(RegionCoprocessorEnvironment environment) {
    this.environment = environment;
    region = environment.getRegion();
    settings = new Settings(environment.getConfiguration());
    serverSettings = new Settings(environment.getConnection().getConfiguration());
    queryTimeoutMs = LongStream.of(settings.queryTimeoutMs, serverSettings.queryTimeoutMs)
                         .filter(it -> it > 0)
                         .min()
                         .orElse(Long.MAX_VALUE);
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
    return runWatched(request, engine.workers, settings.safeObservers);
  }

  /** Runs it as a part of its statement, which can be listed and cancelled. */
  private Proto.Reply runWatched(Request request, WorkerPool pool, Collection<String> safeObservers)
      throws IOException {
    Statement statement = Statements.beginCall(region.getRegionInfo().getTable(), request.message);
    long rows = 0;
    boolean unfinished = false;
    try {
      Failure verdict = statement.verdict(this);
      if (verdict != null) {
        throw verdict;
      }
      Proto.Reply reply = run(request, pool, safeObservers, () -> statement.verdict(this));
      rows = reply.getRowsRead() + reply.getWalked().getRowsRead();
      unfinished = request.isLeftUnfinishedBy(reply);
      return reply;
    } catch (Failure e) {
      unfinished = e.code == Failure.BUSY || e.code == Failure.UNAVAILABLE;
      throw e;
    } finally {
      statement.endCall(this, rows, unfinished);
    }
  }

  /**
   * The same for a walk's hop or a short look-up, which has workers of its own and calls no
   * further.
   */
  public Proto.Reply runHop(Request request, Collection<String> safeObservers) throws IOException {
    if (!request.isPage()) {
      throw Failure.malformed();
    }
    metrics.counter(Metric.HOPS).increment();
    // A server's hops end with their coordinator, so they name no statement.
    return request.message.hasStatement()
        ? runWatched(request, engine.hopWorkers, safeObservers)
        : run(request, engine.hopWorkers, safeObservers, () -> null);
  }

  /** The first half of a server's hop, for a worker that is to serve several in one go. */
  public OpenCall queueHop(Request request, Collection<String> safeObservers, Worker worker)
      throws IOException {
    String fallback = check(request, safeObservers);
    OpenCall call = OpenCall.open(this, request, fallback, worker, () -> null);
    call.queue();
    return call;
  }

  /** The second half. */
  public Proto.Reply finishHop(OpenCall call) throws IOException {
    metrics.counter(Metric.HOPS).increment();
    metrics.counter(Metric.QUEUED_HOPS).increment();
    return count(call.request, call::await);
  }

  private interface Work {
    Proto.Reply run() throws IOException;
  }

  private Proto.Reply run(Request request, WorkerPool pool, Collection<String> safeObservers,
      Supplier<Failure> verdict) throws IOException {
    return count(request, () -> runPage(request, pool, safeObservers, verdict));
  }

  private Proto.Reply count(Request request, Work work) throws IOException {
    metrics.counter(Metric.CALLS).increment();
    long began = System.nanoTime();
    try {
      Proto.Reply reply = work.run();
      if (request.message.hasWalk()) {
        metrics.counter(Metric.WALKS).increment();
      }
      (request.message.hasWalk() ? Latency.WALK : Latency.PAGE).since(began, metrics);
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

  /** Throws unless the caller may have the request run. Returns why blocks will not do, or null. */
  private String check(Request request, Collection<String> safeObservers) throws IOException {
    if (request.message.hasBackfill()) {
      throw Failure.malformed(); // Its entries tell of cells that have been deleted.
    }
    checkSwitch();
    checkWhole();
    // What a method or a walk reads is checked as it asks for it.
    return request.isPage() ? Access.check(region, request.scan, safeObservers) : null;
  }

  private Proto.Reply runPage(Request request, WorkerPool pool, Collection<String> safeObservers,
      Supplier<Failure> verdict) throws IOException {
    request.letGetsPass();
    String fallback = check(request, safeObservers);
    request.letGetsPass();
    Proto.Reply cells =
        request.isPage() && fallback == null && FewRows.suit(request) ? readFew(request) : null;
    if (cells != null) {
      return cells;
    }
    Claim claim = pool == engine.workers
        ? new Claim(Internals.callerName(), request.message.getSpentMs(), request.isPage())
        : Claim.NOW_OR_NEVER;
    try (WorkerPool.Lease lease = lease(pool, request.plugin(), claim);
         OpenCall call = OpenCall.open(this, request, fallback, lease.worker, verdict)) {
      List<ByteString> cuts = call.cut(cutter);
      if (!cuts.isEmpty()) {
        return Proto.Reply.newBuilder().addAllCuts(cuts).build();
      }
      request.letGetsPass();
      call.queue();
      return call.await();
    }
  }

  private Proto.Reply readFew(Request request) throws IOException {
    try (Internals.Quota quota = Internals.takeQuota(environment)) {
      Proto.Reply reply = FewRows.read(region, request);
      int bytes = reply == null ? 0 : reply.getCells().size();
      metrics.counter(Metric.BYTES).increment(bytes);
      quota.charge(bytes);
      return reply;
    }
  }

  /** Runs a page that fills the cache, for no caller. No row leaves it, so it needs no right. */
  public Proto.Reply refill(Request request, Worker worker) throws IOException {
    return runUnchecked(request, worker, Purpose.REFILL);
  }

  /** Lists a page of an index's entries. They go to the index's table, and not to the caller. */
  public Proto.Reply listEntries(Request request) throws IOException {
    Claim claim = new Claim(Internals.callerName(), request.message.getSpentMs(), true);
    try (WorkerPool.Lease lease = lease(engine.workers, "", claim)) {
      Proto.Reply reply = runUnchecked(request, lease.worker, Purpose.QUERY);
      metrics.counter(Metric.ROWS).increment(reply.getRowsRead());
      return reply;
    }
  }

  private Proto.Reply runUnchecked(Request request, Worker worker, Purpose purpose)
      throws IOException {
    checkSwitch();
    try (Page page = new Page(this, "", purpose, () -> null)) {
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
    long began = System.nanoTime();
    try {
      return pool.lease(hash, claim, metrics, () -> start(hash, pool.role));
    } finally {
      Latency.WORKER_WAIT.since(began, metrics);
    }
  }

  private Worker start(String hash, Worker.Role role) throws IOException {
    if (hash.isEmpty()) {
      return Worker.start(settings, hash, role);
    }
    WorkerProto.Call.Builder load = WorkerProto.Call.newBuilder().setPlugin(copyFrom(binary(hash)));
    Worker worker = Worker.start(settings, hash, role);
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
