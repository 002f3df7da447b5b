package harrow.shim;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.regionserver.InternalScan;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.regionserver.RegionScanner;
import org.apache.hadoop.hbase.regionserver.Store;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sources that one scan reads, pinned until it is closed. */
final class Snapshot implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Snapshot.class);
  private static final int MAX_SOURCES = 1000; // The worker's limit.

  final Request request;
  final int path;
  /** Whether it reads a family that HBase keeps encrypted. */
  final boolean encrypted;

  /** Why blocks would not do, or null. */
  final String reason;

  /** A harrow.worker.pb.Call, but for the request. */
  final Fields call = new Fields();

  final List<Source> sources = new ArrayList<>();

  private RegionScanner guard;

  private Snapshot(Region region, Request request, int path, String reason) {
    encrypted =
        Arrays.stream(request.scan.getFamilies())
            .anyMatch(
                it -> region.getTableDescriptor().getColumnFamily(it).getEncryptionType() != null);
    this.request = request;
    this.path = path;
    this.reason = reason;
  }

  /** Pins blocks unless there is an obstacle, known already or found here. */
  static Snapshot take(Region region, Request request, String knownObstacle) throws IOException {
    String obstacle = knownObstacle;
    if (request.path != Request.CELLS && obstacle == null) {
      Snapshot blocks = new Snapshot(region, request, Request.BLOCKS, null);
      try {
        blocks.pin(region);
        return blocks;
      } catch (Obstacle e) {
        blocks.close();
        obstacle = e.getMessage();
      } catch (LinkageError e) {
        blocks.close();
        obstacle = "this HBase differs from those that the shim knows (" + e + ")";
      } catch (IOException | RuntimeException e) {
        blocks.close();
        throw e;
      }
    }
    if (request.path == Request.BLOCKS) {
      throw Failure.noPath(obstacle);
    }
    Snapshot cells = new Snapshot(
        region, request, Request.CELLS, request.path == Request.CELLS ? null : obstacle);
    for (byte[] family : request.scan.getFamilies()) {
      cells.call.add(2, new Fields().add(1, family).add(2, Integer.MAX_VALUE));
    }
    Source scanner = new ScannerSource(region, request.scan);
    cells.sources.add(scanner);
    cells.call.add(3, scanner.describe());
    return cells;
  }

  private void pin(Region region) throws IOException {
    Stores.checkVersion();
    region.startRegionOperation(Region.Operation.SCAN);
    try {
      // Only an open scanner keeps flushes and compactions from dropping what its read point sees.
      InternalScan nothing = new InternalScan(request.scan);
      nothing.checkOnlyMemStore();
      guard = region.getScanner(nothing);
      call.add(4, guard.getMvccReadPoint()).add(5, System.currentTimeMillis());

      byte[][] families = request.scan.getFamilies();
      for (int i = 0; i < families.length; i++) {
        Store store = region.getStore(families[i]);
        call.add(2, describe(store.getColumnFamilyDescriptor()));
        int first = sources.size();
        Stores.pin(store, guard.getMvccReadPoint(), sources);
        if (sources.size() > MAX_SOURCES) {
          throw new Obstacle("a region has more than " + MAX_SOURCES + " files");
        }
        for (Source source : sources.subList(first, sources.size())) {
          call.add(3, source.describe().add(2, i));
        }
      }
    } finally {
      region.closeRegionOperation(Region.Operation.SCAN);
    }
  }

  private static Fields describe(ColumnFamilyDescriptor family) throws IOException {
    String name = "family " + family.getNameAsString();
    if (family.isMobEnabled()) {
      throw new Obstacle(name + " uses MOB");
    }
    if (family.isNewVersionBehavior()) {
      throw new Obstacle(name + " has NEW_VERSION_BEHAVIOR");
    }
    Fields fields = new Fields()
                        .add(1, family.getName())
                        .add(2, family.getMaxVersions())
                        .add(3, family.getMinVersions())
                        .add(5, family.getKeepDeletedCells() != KeepDeletedCells.FALSE);
    int ttlSeconds = family.getTimeToLive();
    return ttlSeconds == HConstants.FOREVER || ttlSeconds == -1 ? fields
                                                                : fields.add(4, ttlSeconds * 1000L);
  }

  @Override
  public void close() {
    List<AutoCloseable> pins = new ArrayList<>(sources);
    if (guard != null) {
      pins.add(guard);
    }
    for (AutoCloseable pin : pins) {
      try {
        pin.close();
      } catch (Exception e) {
        LOG.warn("Harrow could not close a scanner", e);
      }
    }
  }
}
