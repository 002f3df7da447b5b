import com.google.protobuf.Message;
import com.google.protobuf.Service;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.hbase.coprocessor.EndpointObserver;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.ipc.RpcServer;
import org.apache.hadoop.hbase.ipc.ServerCall;

/**
 * Meddles with a page's reply after its work is done, as files in the table's faults.dir say.
 *
 * <p>"hold" is renamed "held", and the reply waits until that is gone. "lose" is removed, and the
 * connection is closed. While "refuse" exists, every page fails in a way that is worth a retry.
 *
 * <p>"hold-upload" holds a bulk load once its file has rows, and "lose-load" loses the reply that
 * says the file is loaded.
 */
public class ReplyObserver implements RegionCoprocessor, EndpointObserver {
  @Override
  public Optional<EndpointObserver> getEndpointObserver() {
    return Optional.of(this);
  }

  @Override
  public void postEndpointInvocation(ObserverContext<RegionCoprocessorEnvironment> context,
      Service service, String method, Message request, Message.Builder reply) throws IOException {
    if (method.equals("Upload") && has(request, "last")) {
      loseIfAsked(context, "lose-load");
    } else if (method.equals("Upload") && has(request, "rows")) {
      holdIfAsked(context, "hold-upload");
    } else if (method.equals("Run") || method.equals("Backfill")) {
      if (loseIfAsked(context, "lose")) {
        return;
      }
      if (file(context, "refuse").exists()) {
        throw new IOException("the test refuses");
      }
      holdIfAsked(context, "hold");
    }
  }

  private static boolean has(Message message, String field) {
    return message.hasField(message.getDescriptorForType().findFieldByName(field));
  }

  static File file(ObserverContext<RegionCoprocessorEnvironment> context, String name) {
    return new File(context.getEnvironment().getConfiguration().get("faults.dir"), name);
  }

  static void holdIfAsked(ObserverContext<RegionCoprocessorEnvironment> context, String name) {
    File held = file(context, "held");
    if (file(context, name).renameTo(held)) {
      while (held.exists()) {
        LockSupport.parkNanos(5_000_000);
      }
    }
  }

  static boolean loseIfAsked(ObserverContext<RegionCoprocessorEnvironment> context, String name)
      throws IOException {
    if (!file(context, name).delete()) {
      return false;
    }
    try {
      Field field = ServerCall.class.getDeclaredField("connection");
      field.setAccessible(true);
      Object connection = field.get(RpcServer.getCurrentCall().get());
      Method close = connection.getClass().getMethod("close");
      close.setAccessible(true);
      close.invoke(connection);
      return true;
    } catch (ReflectiveOperationException e) {
      throw new IOException(e);
    }
  }
}
