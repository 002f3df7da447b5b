package harrow.shim.read;

import static com.google.protobuf.ByteString.copyFrom;

import harrow.shim.Failure;
import harrow.shim.cache.CacheSession;
import harrow.shim.hbase.Stores;
import harrow.shim.proto.Proto;
import harrow.shim.proto.WorkerProto;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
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
  final Proto.Path path;
  /** Whether it reads a family that HBase keeps encrypted. */
  final boolean encrypted;

  /** Why blocks would not do, or null. */
  final String reason;

  /** It lacks only the request. */
  final WorkerProto.Call.Builder call = WorkerProto.Call.newBuilder();

  final List<Source> sources = new ArrayList<>();

  /** What its sources seek: the request's ranges, unless the worker has asked for others. */
  List<KeyRange> ranges;

  /** Null if it is not to use the column cache. */
  CacheSession cache;

  private RegionScanner guard;

  private Snapshot(Region region, Request request, Proto.Path path, String reason) {
    encrypted =
        Arrays.stream(request.scan.getFamilies())
            .anyMatch(
                it -> region.getTableDescriptor().getColumnFamily(it).getEncryptionType() != null);
    this.request = request;
    this.path = path;
    this.reason = reason;
    ranges = request.ranges;
    call.setRows(KeyRange.of(region.getRegionInfo()).toProto());
  }

  /** A run of the cache can reach beyond the request, and even beyond the region. */
  void aim(WorkerProto.Aim aim) {
    ranges = aim.getRangesList().stream().map(KeyRange::of).collect(Collectors.toList());
  }

  /** Pins blocks unless there is a reason to fall back, known already or found here. */
  static Snapshot take(Region region, Request request, String knownFallback) throws IOException {
    String fallback = knownFallback;
    if (request.message.getPath() != Proto.Path.CELLS && fallback == null) {
      Snapshot blocks = new Snapshot(region, request, Proto.Path.BLOCKS, null);
      try {
        blocks.pin(region);
        return blocks;
      } catch (BlocksUnusable e) {
        blocks.close();
        fallback = e.getMessage();
      } catch (LinkageError e) {
        blocks.close();
        fallback = "this HBase differs from those that the shim knows (" + e + ")";
      } catch (IOException | RuntimeException e) {
        blocks.close();
        throw e;
      }
    }
    if (request.message.getPath() == Proto.Path.BLOCKS) {
      throw Failure.noPath(fallback);
    }
    Snapshot cells = new Snapshot(region, request, Proto.Path.CELLS,
        request.message.getPath() == Proto.Path.CELLS ? null : fallback);
    for (byte[] family : request.scan.getFamilies()) {
      cells.call.addFamiliesBuilder().setName(copyFrom(family)).setVersions(Integer.MAX_VALUE);
    }
    Source scanner = new ScannerSource(region, request.scan);
    cells.sources.add(scanner);
    cells.call.addStreams(scanner.describe());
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
      call.setReadPoint(guard.getMvccReadPoint()).setNowMs(System.currentTimeMillis());

      request.letGetsPass();
      byte[][] families = request.scan.getFamilies();
      for (int i = 0; i < families.length; i++) {
        Store store = region.getStore(families[i]);
        call.addFamilies(describe(store.getColumnFamilyDescriptor()));
        int first = sources.size();
        Stores.pin(store, guard.getMvccReadPoint(), sources);
        request.letGetsPass();
        if (sources.size() > MAX_SOURCES) {
          throw new BlocksUnusable("a region has more than " + MAX_SOURCES + " files");
        }
        for (Source source : sources.subList(first, sources.size())) {
          call.addStreams(source.describe().setFamily(i));
        }
      }
    } finally {
      region.closeRegionOperation(Region.Operation.SCAN);
    }
  }

  private static WorkerProto.Call.Family.Builder describe(ColumnFamilyDescriptor family)
      throws IOException {
    String name = "family " + family.getNameAsString();
    if (family.isMobEnabled()) {
      throw new BlocksUnusable(name + " uses MOB");
    }
    if (family.isNewVersionBehavior()) {
      throw new BlocksUnusable(name + " has NEW_VERSION_BEHAVIOR");
    }
    WorkerProto.Call.Family.Builder rules =
        WorkerProto.Call.Family.newBuilder()
            .setName(copyFrom(family.getName()))
            .setVersions(family.getMaxVersions())
            .setMinVersions(family.getMinVersions())
            .setKeepDeleted(family.getKeepDeletedCells() != KeepDeletedCells.FALSE);
    int ttlSeconds = family.getTimeToLive();
    boolean lasts = ttlSeconds == HConstants.FOREVER || ttlSeconds == -1;
    return lasts ? rules : rules.setTtlMs(ttlSeconds * 1000L);
  }

  @Override
  public void close() {
    List<AutoCloseable> pins = new ArrayList<>(sources);
    if (cache != null) {
      pins.add(cache);
    }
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
