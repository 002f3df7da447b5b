import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.MiniBatchOperationInProgress;
import org.apache.hadoop.hbase.wal.WALEdit;
import org.apache.hadoop.hbase.wal.WALKey;

/**
 * Meddles with writes too. Harrow bulk loads no table that has such an observer.
 *
 * <p>While "flaky" exists, every third write fails, after its index entries have been written.
 * "hold-write" and "lose-write" do to the next batch of writes what "hold" and "lose" do to a page.
 * "hold-check" holds the next check-and-mutate before it has begun.
 */
public final class FaultObserver extends ReplyObserver implements RegionObserver {
  private final AtomicLong writes = new AtomicLong();

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preWALAppend(ObserverContext<RegionCoprocessorEnvironment> context, WALKey key,
      WALEdit edit) throws IOException {
    if (file(context, "flaky").exists() && writes.incrementAndGet() % 3 == 0) {
      throw new DoNotRetryIOException("the test refuses");
    }
  }

  @Override
  public CheckAndMutateResult preCheckAndMutate(
      ObserverContext<RegionCoprocessorEnvironment> context, CheckAndMutate change,
      CheckAndMutateResult result) {
    holdIfAsked(context, "hold-check");
    return result;
  }

  @Override
  public void postBatchMutate(ObserverContext<RegionCoprocessorEnvironment> context,
      MiniBatchOperationInProgress<Mutation> batch) throws IOException {
    holdIfAsked(context, "hold-write");
    loseIfAsked(context, "lose-write");
  }
}
