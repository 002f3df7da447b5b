package harrow.shim;

import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.ServiceException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.io.IOUtils;

/**
 * Calls region servers once, as this server's user and on threads of its own. A call to this server
 * takes no handler. A failure comes back as the answer's error.
 */
final class Peers {
  private static final MethodDescriptor HOP =
      new HarrowService().getDescriptorForType().findMethodByName("Hop");
  private static final int TIMEOUT_MS = 15_000;

  private final ExecutorService threads = Executors.newCachedThreadPool(Engine::daemon);
  private Connection connection;

  /** Gives harrow.worker.pb.Regions. */
  Future<Fields> locate(RegionCoprocessorEnvironment environment, TableName table) throws Failure {
    return submit(() -> {
      Connection open = connect(environment);
      if (!Internals.isUsable(open, table)) {
        throw Failure.noPath("table " + table + " is missing or disabled");
      }
      return describe(regionsOf(open, table));
    });
  }

  /** As hbase:meta has them now, in order. */
  static List<HRegionLocation> regionsOf(Connection connection, TableName table)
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

  private static Fields describe(List<HRegionLocation> locations) {
    Fields regions = new Fields();
    for (HRegionLocation location : locations) {
      RegionInfo region = location.getRegion();
      regions.add(2,
          new Fields()
              .add(1, region.getStartKey())
              .add(2, region.getEndKey())
              .add(3, location.getHostnamePort())
              .add(4, region.getEncodedName()));
    }
    return regions;
  }

  /** Sends Hops to the server of the row, and gives HopReplies. */
  Future<Fields> hop(RegionCoprocessorEnvironment environment, TableName table, byte[] row,
      Fields hops) throws Failure {
    return submit(() -> {
      DynamicMessage empty = DynamicMessage.getDefaultInstance(HOP.getInputType());
      try (Table opened = connect(environment).getTable(table)) {
        return new Fields(opened.coprocessorService(row)
                              .callBlockingMethod(HOP, null,
                                  empty.toBuilder().setUnknownFields(hops.build()).build(), empty)
                              .getUnknownFields());
      }
    });
  }

  private Future<Fields> submit(Callable<Fields> call) throws Failure {
    try {
      return threads.submit(() -> {
        try {
          return call.call();
        } catch (ServiceException e) {
          return explain(e.getCause()).toReply();
        } catch (IOException e) {
          return explain(e).toReply();
        }
      });
    } catch (RejectedExecutionException e) {
      throw new Failure(Failure.UNAVAILABLE, "the region is closing");
    }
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
      throw new IOException("the region is closing");
    }
    if (connection == null) {
      connection = environment.createConnection(
          Settings.forClient(environment.getConfiguration(), 0, TIMEOUT_MS));
    }
    return connection;
  }

  /** Does not wait, because a region is being closed. */
  void close() {
    threads.shutdown();
    Engine.daemon(this::disconnect).start();
  }

  private synchronized void disconnect() {
    IOUtils.closeStream(connection);
  }
}
