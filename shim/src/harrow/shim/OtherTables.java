package harrow.shim;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Table;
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

  private Connection connection;
  private boolean closed;

  interface Work {
    void run(Table table) throws IOException;
  }

  /** Returns false if there is no such table. Other trouble with it is UNAVAILABLE. */
  boolean use(Runner runner, TableName name, Work work) throws Failure {
    Waiting place = Waiting.enterForTable(runner);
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
    } catch (IOException | RuntimeException e) {
      throw new Failure(Failure.UNAVAILABLE, name + " is not available: " + Failure.gist(e));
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
