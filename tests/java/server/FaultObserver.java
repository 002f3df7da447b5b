import com.google.protobuf.Message;
import com.google.protobuf.Service;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.coprocessor.EndpointObserver;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.ipc.RpcServer;
import org.apache.hadoop.hbase.ipc.ServerCall;
import org.apache.hadoop.hbase.regionserver.MiniBatchOperationInProgress;
import org.apache.hadoop.hbase.wal.WALEdit;
import org.apache.hadoop.hbase.wal.WALKey;

/**
 * Meddles with a page's reply after its work is done, as files in the table's faults.dir say.
 *
 * <p>"hold" is renamed "held", and the reply waits until that is gone. "lose" is removed, and the
 * connection is closed. While "refuse" exists, every page fails in a way that is worth a retry.
 *
 * <p>While "flaky" exists, every third write fails, after its index entries have been written.
 * "hold-write" holds the next batch of writes as "hold" does a reply.
 */
public final class FaultObserver implements RegionCoprocessor, EndpointObserver, RegionObserver {
  private final AtomicLong writes = new AtomicLong();

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preWALAppend(ObserverContext<RegionCoprocessorEnvironment> context, WALKey key,
      WALEdit edit) throws IOException {
    if (new File(folder(context), "flaky").exists() && writes.incrementAndGet() % 3 == 0) {
      throw new DoNotRetryIOException("the test refuses");
    }
  }

  @Override
  public void postBatchMutate(ObserverContext<RegionCoprocessorEnvironment> context,
      MiniBatchOperationInProgress<Mutation> batch) {
    holdIfAsked(folder(context), "hold-write");
  }

  private static void holdIfAsked(String folder, String name) {
    File held = new File(folder, "held");
    if (new File(folder, name).renameTo(held)) {
      while (held.exists()) {
        LockSupport.parkNanos(5_000_000);
      }
    }
  }

  private static String folder(ObserverContext<RegionCoprocessorEnvironment> context) {
    return context.getEnvironment().getConfiguration().get("faults.dir");
  }

  @Override
  public Optional<EndpointObserver> getEndpointObserver() {
    return Optional.of(this);
  }

  @Override
  public void postEndpointInvocation(ObserverContext<RegionCoprocessorEnvironment> context,
      Service service, String method, Message request, Message.Builder reply) throws IOException {
    if (!method.equals("Run") && !method.equals("Backfill")) {
      return;
    }
    String folder = folder(context);
    if (new File(folder, "lose").delete()) {
      closeConnection();
    } else if (new File(folder, "refuse").exists()) {
      throw new IOException("the test refuses");
    } else {
      holdIfAsked(folder, "hold");
    }
  }

  private static void closeConnection() throws IOException {
    try {
      Field field = ServerCall.class.getDeclaredField("connection");
      field.setAccessible(true);
      Object connection = field.get(RpcServer.getCurrentCall().get());
      Method close = connection.getClass().getMethod("close");
      close.setAccessible(true);
      close.invoke(connection);
    } catch (ReflectiveOperationException e) {
      throw new IOException(e);
    }
  }
}
