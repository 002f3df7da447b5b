package harrow.shim;

import com.google.protobuf.Service;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.security.AccessDeniedException;
import org.apache.hadoop.hbase.util.VersionInfo;

/** The service's methods on one region. Each runs on an RPC handler's thread, as the caller. */
final class Endpoint implements AutoCloseable {
  final Runner runner;
  private final Region region;
  final List<IndexKeeper> keepers = new ArrayList<>();
  private final Map<String, IndexReader> readers = new HashMap<>();
  private final List<String> unserved = new ArrayList<>();

  /** Also registers the services that the table's descriptor names. */
  Endpoint(RegionCoprocessorEnvironment environment) {
    runner = new Runner(environment);
    region = runner.region;
    for (Index index : Index.of(region.getTableDescriptor())) {
      keepers.add(new IndexKeeper(runner, index));
      readers.put(index.id, new IndexReader(runner, index));
    }
    for (Plugin plugin : runner.plugins) {
      plugin.services().forEach((name, methods) -> {
        register(name, () -> new PluginService(name, methods, plugin, runner));
      });
    }
    if (region.getTableDescriptor().getValue("harrow.aggregate.service") != null) {
      register("AggregateService", () -> Aggregates.serve(runner));
    }
  }

  private void register(String name, Supplier<Service> service) {
    try {
      if (!Internals.register(region, service.get())) {
        unserved.add("another coprocessor serves " + name + ", and HBase keeps only the first of a"
            + " name: in hbase.coprocessor.region.classes, remove that class or list "
            + HarrowCoprocessor.class.getName() + " before it");
      }
    } catch (RuntimeException | LinkageError e) {
      unserved.add(name + " cannot be served: " + e);
    }
  }

  /** Takes a Request and returns a Reply. */
  Fields run(Fields fields) throws IOException {
    Fields reply = runner.run(new Request(fields, region));
    return reply.has(14)
        ? new Deletions(runner.environment, Fields.parse(fields.bytes(13))).write(reply)
        : reply;
  }

  /** Takes a Deleting and returns a Reply. It is for labelled cells, which no client can delete. */
  Fields delete(Fields deleting) throws IOException {
    return new Deletions(runner.environment, Fields.parse(deleting.bytes(1)))
        .write(Fields.parse(deleting.bytes(2)));
  }

  /** Takes a LookUp and returns Hits. */
  Fields lookUp(Fields lookUp) throws IOException {
    IndexKeeper keeper = findKeeper(lookUp.text(1));
    if (keeper == null || !keeper.index.ready()) {
      throw Failure.noPath("it is being built, replaced or dropped");
    }
    checkColumnReader(keeper.index);
    LateObservers.check(region, runner.settings);
    return readers.get(keeper.index.id).lookUp(lookUp);
  }

  /** Takes an Index with only its id. Fails unless the region then vouches for it. */
  Fields vouch(Fields index) throws IOException {
    requireKeeper(index.text(1)).vouch();
    return new Fields();
  }

  /** Takes a Request and returns a Reply. */
  Fields backfill(Fields fields) throws IOException {
    IndexKeeper keeper = requireKeeper(Fields.parse(fields.bytes(19)).text(1));
    if (!keeper.hasVouched()) {
      keeper.vouch();
    }
    return new IndexWriter(runner, keeper.index).backfill(new Request(fields, region));
  }

  /** Takes a Shedding. */
  Fields shed(Fields shedding) throws IOException {
    IndexShedder.shed(runner, requireKeeper(shedding.text(1)).index, shedding);
    return new Fields();
  }

  private IndexKeeper findKeeper(String id) {
    return keepers.stream().filter(it -> it.index.id.equals(id)).findAny().orElse(null);
  }

  private IndexKeeper requireKeeper(String id) throws IOException {
    IndexKeeper keeper = findKeeper(id);
    if (keeper == null) {
      throw new Failure(Failure.UNAVAILABLE, "a region does not have the index");
    }
    checkColumnReader(keeper.index);
    return keeper;
  }

  /** Entries have no labels and no grants, so they are only for one who may read every cell. */
  private void checkColumnReader(Index index) throws IOException {
    runner.checkSwitch();
    Scan column = new Scan().addColumn(index.family, index.qualifier);
    Access.requireAll(region, column, runner.settings.safeObservers);
  }

  private void checkReader() throws IOException {
    try {
      Internals.checkScan(region, Request.whole(region).scan);
    } catch (AccessDeniedException e) {
      throw new Failure(Failure.DENIED, e.getMessage());
    }
  }

  /** Returns a Description, to anyone who may read some of the table. */
  Fields describe() throws IOException {
    checkReader();
    TableDescriptor table = region.getTableDescriptor();
    Fields description = new Fields();
    for (byte[] family : table.getColumnFamilyNames()) {
      description.add(2, family);
    }
    String schema = table.getValue("harrow.schema");
    if (schema != null) {
      description.add(3, runner.engine.catalog.schema(runner.environment.getConnection(), schema));
    }
    runner.plugins.forEach(plugin -> description.add(4, plugin.describe()));
    keepers.forEach(keeper -> description.add(5, keeper.index.describe()));
    return description.add(6, runner.unfinished());
  }

  /** Takes a Task and returns a Binary, to the same users: their clients run its reducers. */
  Fields fetch(Fields task) throws IOException {
    checkReader();
    return new Fields().add(2, runner.binary(task.text(1)));
  }

  /** Returns an Inspection: it does all that a call would, but read. */
  Fields inspect() throws IOException {
    Fields inspection = new Fields();
    try {
      Request request = Request.whole(region);
      runner.checkSwitch();
      String obstacle = Access.check(region, request.scan, runner.settings.safeObservers);
      try (WorkerPool.Lease lease = lease("")) {
        lease.worker.describe(inspection);
      }
      String advice = SharedMemory.advice(runner.settings);
      if (advice != null) {
        inspection.add(10, advice);
      }
      try (Page page = new Page(runner)) {
        page.open(request, obstacle);
        page.label(inspection);
      }
    } catch (Failure e) {
      inspection = e.toReply();
    }
    inspectServices(inspection);
    String version = Endpoint.class.getPackage().getImplementationVersion();
    return inspection.add(5, String.valueOf(version)).add(6, VersionInfo.getVersion()).add(9, true);
  }

  private WorkerPool.Lease lease(String hash) throws IOException {
    return runner.lease(runner.engine.workers, hash, new Claim(Internals.callerName(), 0, true));
  }

  private void inspectServices(Fields inspection) throws IOException {
    unserved.forEach(fault -> inspection.add(7, fault));
    for (Plugin plugin : runner.plugins) {
      try {
        runner.checkSwitch();
        lease(plugin.hash).close();
      } catch (Failure e) {
        if (e.code == Failure.BUSY) {
          throw e;
        }
        inspection.add(7, "plugin '" + plugin.name + "': " + e.getMessage());
      }
    }
    for (RegionCoprocessor coprocessor : Internals.coprocessors(region)) {
      for (Service service : coprocessor.getServices()) {
        inspection.add(8,
            new Fields()
                .add(1, Internals.nameOf(service))
                .add(2, coprocessor.getClass().getName()));
      }
    }
  }

  @Override
  public void close() {
    keepers.forEach(IndexKeeper::close);
    runner.close();
  }
}
