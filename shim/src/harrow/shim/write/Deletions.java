package harrow.shim.write;

import harrow.shim.Failure;
import harrow.shim.hbase.Internals;
import harrow.shim.hbase.WriteLimits;
import harrow.shim.proto.Proto;
import harrow.shim.read.Access;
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
 * Writes a bulk delete's markers as the caller, by HBase's usual path. So rights, observers, the
 * WAL and the limits on a client's writes all apply.
 */
public final class Deletions {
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

  public Deletions(RegionCoprocessorEnvironment environment, Proto.BulkDelete delete) {
    region = environment.getRegion();
    limits = new WriteLimits(environment);
    versions = delete.getAction() == Proto.BulkDelete.Action.DELETE_VERSIONS;
    hasLabels = Access.hasLabels(region);
  }

  /**
   * Writes the deletions of a Reply, and takes them out of it. If the caller's quota runs out, the
   * reply is cut back to the rows that have been written.
   */
  public Proto.Reply write(Proto.Reply page) throws IOException {
    List<Proto.Deletion> rows = page.getDeleted().getDeletionsList();
    Proto.Reply.Builder reply = page.toBuilder();
    reply.getDeletedBuilder().clearDeletions();
    List<Delete> batch = new ArrayList<>();
    long bytes = 0;
    long cells = 0;
    for (int i = 0; i < rows.size(); i++) {
      Delete delete = parse(rows.get(i));
      limits.check(delete);
      try {
        limits.charge(delete);
      } catch (RpcThrottlingException e) {
        if (i == 0) {
          throw e;
        }
        reply.getCoveredBuilder().setStop(rows.get(i).getRow());
        reply.getDeletedBuilder().setRows(i).setCells(cells);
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
    return reply.build();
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

  private Delete parse(Proto.Deletion deletion) throws Failure {
    Delete delete = new Delete(deletion.getRow().toByteArray());
    long bytes = 0;
    for (Proto.Deletion.Marker marker : deletion.getMarkersList()) {
      bytes += delete.getRow().length + marker.getSerializedSize();
      if (bytes > MAX_ROW_BYTES) {
        throw new Failure(Failure.INVALID,
            "the markers of one row pass " + (MAX_ROW_BYTES >> 20)
                + " MiB; `harrow delete` removes a whole row with one");
      }
      byte[] family = marker.getFamily().toByteArray();
      byte[] qualifier = marker.getQualifier().toByteArray();
      if (versions) {
        delete.addColumn(family, qualifier, marker.getTimestamp());
      } else {
        delete.addColumns(family, qualifier, marker.getTimestamp());
      }
    }
    return delete;
  }
}
