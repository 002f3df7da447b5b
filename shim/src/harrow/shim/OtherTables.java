package harrow.shim;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.io.IOUtils;

/**
 * Lets a handler use another table briefly, as the server's user. The connection is an ordinary
 * one: the server's own would serve a local region on this thread, as the caller, under its locks.
 */
final class OtherTables {
  /** Above the usual handlers, which may all be busy with the writes that wait for such calls. */
  static final int PRIORITY = HConstants.QOS_THRESHOLD + 1;

  private static final int TIMEOUT_MS = 5000;
  private static final int RETRIES = 2;
  private static final int CHUNK_ROWS = 2000;

  private Connection connection;
  private boolean closed;

  interface Work {
    void run(Table table) throws IOException, InterruptedException;
  }

  /** As `use`. */
  boolean write(Runner runner, TableName name, List<? extends Mutation> rows, boolean nested)
      throws Failure {
    rows.forEach(row -> row.setPriority(PRIORITY));
    for (int from = 0; from < rows.size(); from += CHUNK_ROWS) {
      List<? extends Mutation> chunk = rows.subList(from, Math.min(rows.size(), from + CHUNK_ROWS));
      if (!use(runner, name, nested, table -> table.batch(chunk, new Object[chunk.size()]))) {
        return false;
      }
    }
    return true;
  }

  /** Returns false if there is no such table. */
  boolean use(Runner runner, TableName name, boolean nested, Work work) throws Failure {
    Waiting place = Waiting.enterForTable(runner, nested);
    try {
      Connection open = connect(runner);
      try (Table table = open.getTable(name)) {
        work.run(table);
        return true;
      } catch (IOException e) {
        if (Internals.exists(open, name)) {
          throw e;
        }
        return false;
      }
    } catch (IOException | InterruptedException | RuntimeException e) {
      boolean lasting = Failure.rootOf(e) instanceof NoSuchColumnFamilyException;
      throw new Failure(lasting ? Failure.INVALID : Failure.UNAVAILABLE,
          "cannot use table " + name + ": " + Failure.gist(e));
    } finally {
      place.close();
    }
  }

  private synchronized Connection connect(Runner runner) throws IOException {
    if (closed) {
      throw new IOException("the region is closing");
    }
    if (connection == null) {
      Configuration conf =
          Settings.forClient(runner.environment.getConfiguration(), RETRIES, TIMEOUT_MS);
      connection = ConnectionFactory.createConnection(conf);
    }
    return connection;
  }

  /** Does not wait, because a region is being closed. */
  void close() {
    Engine.daemon(this::disconnect).start();
  }

  private synchronized void disconnect() {
    closed = true;
    IOUtils.closeStream(connection);
  }
}
