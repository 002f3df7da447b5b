package harrow.shim.walk;

import static com.google.protobuf.ByteString.copyFrom;
import static com.google.protobuf.ByteString.copyFromUtf8;

import com.google.protobuf.ServiceException;
import harrow.shim.Engine;
import harrow.shim.Failure;
import harrow.shim.Runner;
import harrow.shim.Settings;
import harrow.shim.hbase.Internals;
import harrow.shim.proto.Proto;
import harrow.shim.proto.WorkerProto;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.ServiceCaller;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.io.IOUtils;

/**
 * Calls region servers once, as this server's user, without making the caller wait. A failure comes
 * back as the answer's error.
 */
public final class Peers {
  private static final int TIMEOUT_MS = 15_000;

  private final ExecutorService threads = Executors.newCachedThreadPool(Engine::daemon);
  private Connection connection; // Its calls to this server take no handler.
  private CompletableFuture<AsyncConnection> asyncConnection;

  Future<WorkerProto.Regions> locate(RegionCoprocessorEnvironment environment, TableName table)
      throws Failure {
    return submit(() -> {
      Connection open = connect(environment);
      if (!Internals.isUsable(open, table)) {
        throw Failure.noPath("table " + table + " is missing or disabled");
      }
      // Or each region that has moved would cost a failed hop.
      connectAsync(environment)
          .thenAccept(it -> it.getRegionLocator(table).clearRegionLocationCache());
      return describe(regionsOf(open, table));
    }, error -> WorkerProto.Regions.newBuilder().setError(error).build());
  }

  /** As hbase:meta has them now, in order. */
  public static List<HRegionLocation> regionsOf(Connection connection, TableName table)
      throws IOException {
    try (RegionLocator locator = connection.getRegionLocator(table)) {
      List<HRegionLocation> locations = locator.getAllRegionLocations();
      locations.removeIf(it
          -> it.getServerName() == null
              || it.getRegion().getReplicaId() != RegionInfo.DEFAULT_REPLICA_ID);
      locations.sort(
          (a, b) -> Bytes.compareTo(a.getRegion().getStartKey(), b.getRegion().getStartKey()));
      return locations;
    }
  }

  private static WorkerProto.Regions describe(List<HRegionLocation> locations) {
    WorkerProto.Regions.Builder regions = WorkerProto.Regions.newBuilder();
    for (HRegionLocation location : locations) {
      RegionInfo region = location.getRegion();
      regions.addRegionsBuilder()
          .setStart(copyFrom(region.getStartKey()))
          .setStop(copyFrom(region.getEndKey()))
          .setServer(copyFromUtf8(location.getHostnamePort()))
          .setName(copyFromUtf8(region.getEncodedName()));
    }
    return regions.build();
  }

  /** Sends the hops to the row's server, another one. No thread has to wake to send or receive. */
  Future<Proto.HopReplies> hopAway(RegionCoprocessorEnvironment environment, TableName table,
      byte[] row, Proto.Hops hops) throws IOException {
    ServiceCaller<Proto.HarrowService.Stub, Proto.HopReplies> call =
        (stub, controller, done) -> stub.hop(controller, hops, done);
    return connectAsync(environment)
        .thenCompose(
            it -> it.getTable(table).coprocessorService(Proto.HarrowService::newStub, call, row))
        .exceptionally(e -> failedHops(explain(e).toProto()));
  }

  /** The same for hops on this server, which a thread of the pool makes. */
  Future<Proto.HopReplies> hopBeside(RegionCoprocessorEnvironment environment, TableName table,
      byte[] row, Proto.Hops hops) throws Failure {
    return submit(() -> {
      try (Table opened = connect(environment).getTable(table)) {
        return Proto.HarrowService.newBlockingStub(opened.coprocessorService(row)).hop(null, hops);
      }
    }, Peers::failedHops);
  }

  /** Or the calling thread makes them, as its own user, in run(). */
  static FutureTask<Proto.HopReplies> hopHere(Runner runner, Proto.Hops hops) {
    return new FutureTask<>(guard(() -> HopServer.serve(runner, hops), Peers::failedHops));
  }

  private static Proto.HopReplies failedHops(Proto.Failure error) {
    return Proto.HopReplies.newBuilder().setError(error).build();
  }

  private <T> Future<T> submit(Callable<T> call, Function<Proto.Failure, T> failed) throws Failure {
    try {
      return threads.submit(guard(call, failed));
    } catch (RejectedExecutionException e) {
      throw closing();
    }
  }

  private static Failure closing() {
    return new Failure(Failure.UNAVAILABLE, "the region is closing");
  }

  private static <T> Callable<T> guard(Callable<T> call, Function<Proto.Failure, T> failed) {
    return () -> {
      try {
        return call.call();
      } catch (ServiceException e) {
        return failed.apply(explain(e.getCause()).toProto());
      } catch (IOException e) {
        return failed.apply(explain(e).toProto());
      }
    };
  }

  private static Failure explain(Throwable cause) {
    if (cause instanceof Failure) {
      return (Failure) cause;
    }
    Throwable root = Failure.rootOf(cause);
    String message = Failure.gist(root);
    return root instanceof DoNotRetryIOException ? Failure.noPath("a hop was refused: " + message)
                                                 : new Failure(Failure.UNAVAILABLE, message);
  }

  private synchronized Connection connect(RegionCoprocessorEnvironment environment)
      throws IOException {
    if (threads.isShutdown()) {
      throw closing();
    }
    if (connection == null) {
      connection = environment.createConnection(
          Settings.forClient(environment.getConfiguration(), 0, TIMEOUT_MS));
    }
    return connection;
  }

  private synchronized CompletableFuture<AsyncConnection> connectAsync(
      RegionCoprocessorEnvironment environment) throws IOException {
    if (threads.isShutdown()) {
      throw closing();
    }
    if (asyncConnection == null || asyncConnection.isCompletedExceptionally()) {
      Configuration conf =
          Settings.forClient(environment.getConnection().getConfiguration(), 0, TIMEOUT_MS);
      // What the settings name for clients may be out of a server's reach, or need a master.
      conf.set(HConstants.CLIENT_CONNECTION_REGISTRY_IMPL_CONF_KEY,
          HConstants.ZK_CONNECTION_REGISTRY_CLASS);
      conf.unset(HConstants.CLIENT_ZOOKEEPER_QUORUM);
      asyncConnection = ConnectionFactory.createAsyncConnection(conf, User.getCurrent());
    }
    return asyncConnection;
  }

  /** Does not wait, because a region is being closed. */
  public void close() {
    threads.shutdown();
    Engine.daemon(this::disconnect).start();
  }

  private synchronized void disconnect() {
    IOUtils.closeStream(connection);
    if (asyncConnection != null) {
      asyncConnection.thenAccept(IOUtils::closeStream);
    }
  }
}
