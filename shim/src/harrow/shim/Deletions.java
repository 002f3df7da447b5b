package harrow.shim;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.RegionTooBusyException;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.quotas.RpcThrottlingException;
import org.apache.hadoop.hbase.regionserver.Region;

/**
 * Writes a sweep's markers as the caller, by HBase's usual path. So rights, observers, the WAL and
 * the limits on a client's writes all apply.
 */
final class Deletions {
  private static final int DELETE_VERSIONS = 2; // harrow.pb.Sweep.Action
  private static final int BATCH_ROWS = 1000;
  private static final long BATCH_BYTES = 2 << 20; // As a stock client buffers.
  private static final long MAX_ROW_BYTES = 256 << 20; // HBase's limit on a client's call.
  private static final long BUSY_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(20);
  private static final long BUSY_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final Region region;
  private final WriteLimits limits;
  private final boolean versions;
  private final boolean hasLabels;
  private final BooleanSupplier callerGone = Internals.callerGone();

  Deletions(RegionCoprocessorEnvironment environment, Fields sweep) {
    region = environment.getRegion();
    limits = new WriteLimits(environment);
    versions = sweep.number(1, 0) == DELETE_VERSIONS;
    hasLabels = Access.hasLabels(region);
  }

  /**
   * Writes the deletions of a Reply, and takes them out of it. If the caller's quota runs out, the
   * reply is cut back to the rows that have been written.
   */
  Fields write(Fields reply) throws IOException {
    List<byte[]> rows = reply.list(14);
    reply.remove(14);
    List<Delete> batch = new ArrayList<>();
    long bytes = 0;
    long cells = 0;
    for (int i = 0; i < rows.size(); i++) {
      Delete delete = parse(Fields.parse(rows.get(i)));
      limits.check(delete);
      try {
        limits.charge(delete);
      } catch (RpcThrottlingException e) {
        if (i == 0) {
          throw e;
        }
        Fields covered = Fields.parse(reply.bytes(2)).remove(2).add(2, delete.getRow());
        reply.remove(2).remove(8).remove(13).add(2, covered).add(8, i).add(13, cells);
        break;
      }
      batch.add(delete);
      cells += delete.size();
      bytes += delete.heapSize();
      if (batch.size() == BATCH_ROWS || bytes >= BATCH_BYTES) {
        writeBatch(batch);
        batch.clear();
        bytes = 0;
      }
    }
    writeBatch(batch);
    return reply;
  }

  private void writeBatch(List<Delete> rows) throws IOException {
    List<Delete> batch = new ArrayList<>(rows);
    Labels labels = new Labels(region, rows);
    do {
      if (hasLabels) {
        batch.addAll(labels.deletesOfSurvivors());
      }
      if (batch.isEmpty()) {
        return;
      }
      mutate(batch.toArray(new Mutation[0]));
      batch.clear();
    } while (hasLabels);
  }

  // A batch that fails may have been written in part. So only a lasting error is passed on as it
  // is: a refusal would tell the client that nothing was written.
  private void mutate(Mutation[] batch) throws IOException {
    long giveUp = System.nanoTime() + BUSY_PATIENCE_NANOS;
    while (!callerGone.getAsBoolean()) {
      try {
        limits.awaitMemory();
        Internals.mutate(region, batch);
        return;
      } catch (DoNotRetryIOException e) {
        throw e;
      } catch (IOException | RuntimeException e) {
        if (!(e instanceof RegionTooBusyException) || System.nanoTime() - giveUp > 0) {
          throw new Failure(Failure.UNAVAILABLE, e.toString());
        }
      }
      LockSupport.parkNanos(BUSY_PAUSE_NANOS);
    }
    throw new Failure(Failure.UNAVAILABLE, "the call's time has run out");
  }

  private Delete parse(Fields deletion) throws Failure {
    Delete delete = new Delete(deletion.bytes(1));
    long bytes = 0;
    for (byte[] packed : deletion.list(2)) {
      bytes += delete.getRow().length + packed.length;
      if (bytes > MAX_ROW_BYTES) {
        throw new Failure(Failure.INVALID,
            "the markers of one row pass " + (MAX_ROW_BYTES >> 20)
                + " MiB; `harrow delete` removes a whole row with one");
      }
      Fields marker = Fields.parse(packed);
      if (versions) {
        delete.addColumn(marker.bytes(1), marker.bytes(2), marker.number(3, 0));
      } else {
        delete.addColumns(marker.bytes(1), marker.bytes(2), marker.number(3, 0));
      }
    }
    return delete;
  }
}
