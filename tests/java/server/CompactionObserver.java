import java.util.Optional;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.InternalScanner;
import org.apache.hadoop.hbase.regionserver.ScanType;
import org.apache.hadoop.hbase.regionserver.Store;
import org.apache.hadoop.hbase.regionserver.compactions.CompactionLifeCycleTracker;
import org.apache.hadoop.hbase.regionserver.compactions.CompactionRequest;

/**
 * "hold-compaction" holds the next compaction once it has chosen its files. Harrow indexes no table
 * that has such an observer.
 */
public final class CompactionObserver extends ReplyObserver implements RegionObserver {
  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public InternalScanner preCompact(ObserverContext<RegionCoprocessorEnvironment> context,
      Store store, InternalScanner scanner, ScanType type, CompactionLifeCycleTracker tracker,
      CompactionRequest request) {
    holdIfAsked(context, "hold-compaction");
    return scanner;
  }
}
