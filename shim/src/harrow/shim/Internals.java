package harrow.shim;

import com.google.protobuf.RpcController;
import com.google.protobuf.Service;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.MetaTableAccessor;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableState;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.io.crypto.Encryption;
import org.apache.hadoop.hbase.io.hfile.BlockCache;
import org.apache.hadoop.hbase.io.hfile.BlockCacheKey;
import org.apache.hadoop.hbase.io.hfile.BlockWithScanInfo;
import org.apache.hadoop.hbase.io.hfile.FixedFileTrailer;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileBlock;
import org.apache.hadoop.hbase.io.hfile.HFileBlockIndex.BlockIndexReader;
import org.apache.hadoop.hbase.io.hfile.HFileContext;
import org.apache.hadoop.hbase.ipc.CoprocessorRpcUtils;
import org.apache.hadoop.hbase.ipc.RpcCall;
import org.apache.hadoop.hbase.ipc.RpcServer;
import org.apache.hadoop.hbase.nio.ByteBuff;
import org.apache.hadoop.hbase.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.protobuf.generated.ClientProtos;
import org.apache.hadoop.hbase.quotas.OperationQuota;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.KeyValueHeap;
import org.apache.hadoop.hbase.regionserver.KeyValueScanner;
import org.apache.hadoop.hbase.regionserver.MiniBatchOperationInProgress;
import org.apache.hadoop.hbase.regionserver.OperationStatus;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.regionserver.RegionScanner;
import org.apache.hadoop.hbase.regionserver.Shipper;
import org.apache.hadoop.hbase.regionserver.Store;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.access.AccessController;
import org.apache.hadoop.hbase.security.access.AuthManager;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.VersionInfo;

/**
 * Every use of HBase's private classes, which any release may change. A change shows as a
 * LinkageError, and callers then take a slower path.
 */
final class Internals {
  // Before 2.5.3, pinning a store's files could race with their archiving.
  private static final boolean KNOWN_VERSION =
      VersionInfo.getVersion().matches("2\\.(5\\.([3-9]|\\d\\d+)|6\\.\\d+)(\\D.*)?");

  private static final Method GET_SCANNERS = findGetScanners();

  private static final boolean HAS_QUOTAS =
      Arrays.stream(RegionCoprocessorEnvironment.class.getMethods())
          .anyMatch(method -> method.getName().equals("checkScanQuota"));

  private Internals() {}

  /** Something that keeps blocks from giving the exact answer. */
  static final class Obstacle extends IOException {
    private static final long serialVersionUID = 1;

    Obstacle(String reason) {
      super(reason);
    }
  }

  static void checkVersion() throws Obstacle {
    if (!KNOWN_VERSION || GET_SCANNERS == null) {
      throw new Obstacle("the shim reads the blocks of HBase 2.5.3 to 2.6, and this is "
          + VersionInfo.getVersion());
    }
  }

  // The call and its caller.

  static void failCall(RpcController controller, IOException failure) {
    CoprocessorRpcUtils.setControllerException(controller, failure);
  }

  /** Call it on the handler's thread; the result works on any. */
  static BooleanSupplier callerGone() {
    RpcCall call = RpcServer.getCurrentCall().orElse(null);
    if (call == null) {
      return () -> false;
    }
    return () -> call.disconnectSince() >= 0 || System.currentTimeMillis() > call.getDeadline();
  }

  static List<RegionCoprocessor> coprocessors(Region region) {
    return ((HRegion) region).getCoprocessorHost().findCoprocessors(RegionCoprocessor.class);
  }

  /** Returns false if the region has a service of that name already. */
  static boolean register(Region region, Service service) {
    return ((HRegion) region).registerService(service);
  }

  static String nameOf(Service service) {
    return CoprocessorRpcUtils.getServiceName(service.getDescriptorForType());
  }

  static Scan parseScan(ClientProtos.Scan scan) throws IOException {
    return ProtobufUtil.toScan(scan);
  }

  /** Writes as the caller, within their quota, and throws unless all of it is written. */
  static void mutate(RegionCoprocessorEnvironment environment, Mutation[] batch)
      throws IOException {
    try (Quota taken = new Quota()) {
      if (HAS_QUOTAS) {
        taken.quota = environment.checkBatchQuota(environment.getRegion(), batch.length, 0);
        Arrays.stream(batch).forEach(taken.quota::addMutation);
      }
      for (OperationStatus status : environment.getRegion().batchMutate(batch)) {
        if (status.getOperationStatusCode() == HConstants.OperationStatusCode.STORE_TOO_BUSY) {
          throw new Failure(Failure.UNAVAILABLE, status.getExceptionMsg());
        }
        if (status.getOperationStatusCode() != HConstants.OperationStatusCode.SUCCESS) {
          throw new DoNotRetryIOException(status.getExceptionMsg());
        }
      }
    }
  }

  /** Runs the hooks that a client's scan would meet. Region.getScanner runs none of them. */
  static void checkScan(Region region, Scan scan) throws IOException {
    ((HRegion) region).getCoprocessorHost().preScannerOpen(scan);
  }

  /** Asks an AccessController. No families stand for the whole table. */
  static boolean mayRead(RegionCoprocessor controller, TableName table, List<byte[]> families) {
    AuthManager rights = ((AccessController) controller).getAuthManager();
    User user = RpcServer.getRequestUser().orElse(null);
    if (user == null || families.isEmpty()) {
      return user != null && rights.authorizeUserTable(user, table, Permission.Action.READ);
    }
    return families.stream().allMatch(
        family -> rights.authorizeUserTable(user, table, family, Permission.Action.READ));
  }

  /** Whether the table exists and is not disabled. It does not need the master. */
  static boolean isUsable(Connection connection, TableName table) throws IOException {
    TableState state = MetaTableAccessor.getTableState(connection, table);
    return state != null && !state.isDisabled();
  }

  static boolean exists(Connection connection, TableName table) throws IOException {
    return MetaTableAccessor.getTableState(connection, table) != null;
  }

  /** False if the mutation has been refused or bypassed. */
  static boolean isPending(MiniBatchOperationInProgress<Mutation> batch, int position) {
    return batch.getOperationStatus(position).getOperationStatusCode()
        == HConstants.OperationStatusCode.NOT_RUN;
  }

  /** Only for when rowsFailAlone(). */
  static void refuse(MiniBatchOperationInProgress<Mutation> batch, int position, String why) {
    batch.setOperationStatus(
        position, new OperationStatus(HConstants.OperationStatusCode.SANITY_CHECK_FAILURE, why));
  }

  /**
   * Whether the batch that this thread is writing is known not to be atomic. Only its caller tells,
   * and an atomic batch would be written in part if one of its mutations were marked as failed.
   */
  static boolean rowsFailAlone() {
    List<String> callers = new ArrayList<>();
    boolean inRegion = false;
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      boolean own = frame.getClassName().startsWith(HRegion.class.getName());
      inRegion |= own;
      if (inRegion && !own && !frame.getClassName().endsWith(".TraceUtil")) {
        callers.add(frame.getClassName().replaceAll(".*\\.", "") + "." + frame.getMethodName());
      }
    }
    return callers.indexOf("Internals.mutate") == 0
        || callers.indexOf("RSRpcServices.doNonAtomicBatchOp") == 1;
  }

  static boolean callerIsServer() throws IOException {
    String server = User.getCurrent().getShortName();
    return RpcServer.getRequestUserName().map(server::equals).orElse(false);
  }

  /** The caller's share of the read quotas. */
  static final class Quota implements AutoCloseable {
    private OperationQuota quota;

    void charge(long bytes) {
      if (quota != null) {
        RpcServer.getCurrentCall().ifPresent(call -> call.incrementBlockBytesScanned(bytes));
      }
    }

    @Override
    public void close() {
      if (quota != null) {
        quota.close();
      }
    }
  }

  /** Throws if the caller is throttled. Endpoints can ask from HBase 2.6.1 on. */
  static Quota takeQuota(RegionCoprocessorEnvironment environment) throws IOException {
    Quota taken = new Quota();
    if (HAS_QUOTAS) {
      // Not the real scan: HBase would serialise it, and the filter of AccessController refuses.
      taken.quota = environment.checkScanQuota(new Scan(), 0, 0);
    }
    return taken;
  }

  // Cells.

  static int sizeOf(Cell cell, boolean withTags) {
    return KeyValueUtil.getSerializedSize(cell, withTags);
  }

  /** Writes a KeyValue. */
  static void write(Cell cell, boolean withTags, ByteBuffer out) {
    int at = out.position();
    KeyValueUtil.appendTo(cell, out, at, withTags);
    out.position(at + sizeOf(cell, withTags));
  }

  @SuppressWarnings("deprecation") // There is no other way to it.
  static long sequenceOf(Cell cell) {
    return cell.getSequenceId();
  }

  /** Says that the cells that the scanner has given are no longer needed. */
  static void releaseBlocks(RegionScanner scanner) throws IOException {
    if (scanner instanceof Shipper) {
      ((Shipper) scanner).shipped();
    }
  }

  // Pinning.

  // (cacheBlocks, usePread, isCompaction, matcher, start, includeStart, stop, includeStop, readPt),
  // and from 2.5.9 and 2.6.1 on also onlyLatestVersion.
  private static Method findGetScanners() {
    for (Method method : HStore.class.getMethods()) {
      Class<?>[] types = method.getParameterTypes();
      if (method.getName().equals("getScanners") && (types.length == 9 || types.length == 10)
          && types[0] == boolean.class && types[4] == byte[].class && types[6] == byte[].class) {
        return method;
      }
    }
    return null;
  }

  private static List<KeyValueScanner> openScanners(HStore store, long readPoint)
      throws IOException {
    byte[] open = HConstants.EMPTY_BYTE_ARRAY;
    Object[] arguments = {false, true, false, null, open, true, open, false, readPoint, false};
    List<KeyValueScanner> scanners = new ArrayList<>();
    try {
      Object opened =
          GET_SCANNERS.invoke(store, Arrays.copyOf(arguments, GET_SCANNERS.getParameterCount()));
      ((List<?>) opened).forEach(scanner -> scanners.add((KeyValueScanner) scanner));
    } catch (InvocationTargetException e) {
      throw new IOException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new Obstacle(e.toString());
    }
    return scanners;
  }

  /**
   * Adds a source for each of the store's files, oldest first, and each of its memstore's segments.
   * The caller closes them, even if this throws.
   */
  static void pin(Store anyStore, long readPoint, List<Source> sources) throws IOException {
    HStore store = (HStore) anyStore;
    Map<Path, HStoreFile> files = new HashMap<>();
    List<KeyValueScanner> scanners;
    // A flush swaps a segment for a file under this lock.
    store.getStoreEngine().readLock();
    try {
      for (HStoreFile file : store.getStorefiles()) {
        files.put(file.getReader().getHFileReader().getPath(), file);
      }
      scanners = openScanners(store, readPoint);
    } finally {
      store.getStoreEngine().readUnlock();
    }
    List<PinnedFile> pinned = new ArrayList<>();
    scanners.sort(Comparator.comparing((KeyValueScanner it) -> !it.isFileScanner())
                      .thenComparingLong(KeyValueScanner::getScannerOrder));
    for (KeyValueScanner scanner : scanners) {
      if (scanner.isFileScanner()) {
        PinnedFile file = new PinnedFile(scanner, files.get(scanner.getFilePath()), store);
        pinned.add(file);
        sources.add(new FileSource(file));
      } else {
        sources.add(new MemstoreSource(new Segment(scanner)));
      }
    }
    if (files.size() != pinned.size()) {
      throw new Obstacle("a store's files do not match its scanners");
    }
    for (PinnedFile file : pinned) {
      file.check();
    }
  }

  /** Visits a family's cells, markers and hidden ones too, until `visit` returns false. */
  static void forEachStored(Region region, byte[] family, byte[] start, Predicate<Cell> visit)
      throws IOException {
    HStore store = (HStore) region.getStore(family);
    List<KeyValueScanner> scanners = new ArrayList<>();
    region.startRegionOperation();
    try {
      scanners.addAll(openScanners(store, Long.MAX_VALUE));
      for (KeyValueScanner scanner : scanners) {
        scanner.seek(PrivateCellUtil.createFirstOnRow(start));
      }
      KeyValueHeap heap = new KeyValueHeap(scanners, store.getComparator());
      while (heap.peek() != null && visit.test(heap.peek())) {
        heap.next();
      }
    } finally {
      scanners.forEach(KeyValueScanner::close);
      region.closeRegionOperation();
    }
  }

  /** A part of a memstore, up to the read point. */
  static final class Segment {
    private final KeyValueScanner scanner;

    private Segment(KeyValueScanner scanner) {
      this.scanner = scanner;
    }

    void seek(byte[] row) throws IOException {
      scanner.seek(PrivateCellUtil.createFirstOnRow(row));
    }

    Cell peek() {
      return scanner.peek();
    }

    void advance() throws IOException {
      scanner.next();
    }

    void close() {
      scanner.close();
    }
  }

  /** Where a block lies in its file. */
  static final class Extent {
    final long offset;
    final long end;

    private final Cell nextKey; // No later block has a cell before it. Null if it is not known.

    Extent(long offset, long end, Cell nextKey) {
      this.offset = offset;
      this.end = end;
      this.nextKey = nextKey == KeyValueScanner.NO_NEXT_INDEXED_KEY ? null : nextKey;
    }

    /** True only if no later block has a row before `stop`. */
    boolean holdsAllBefore(byte[] stop) {
      return nextKey != null && stop.length > 0
          && CellComparator.getInstance().compareRows(nextKey, stop, 0, stop.length) >= 0;
    }
  }

  /** A file that cannot be archived until this is closed. For a reference, all of its parent. */
  static final class PinnedFile {
    private static final List<String> CODECS = Arrays.asList("NONE", "GZ", "SNAPPY", "LZ4", "ZSTD");

    private final KeyValueScanner pin;
    private final HStoreFile file;
    private final HStore store;
    private HFile.Reader reader;
    private BlockCache cache;

    private PinnedFile(KeyValueScanner pin, HStoreFile file, HStore store) {
      this.pin = pin;
      this.file = file;
      this.store = store;
    }

    private void check() throws Obstacle {
      reader = file.getReader().getHFileReader();
      cache = store.getCacheConfig().getBlockCache().orElse(null);
      HFileContext context = reader.getFileContext();
      String codec = context.getCompression().name();
      if (reader.getTrailer().getMajorVersion() != 3) {
        throw new Obstacle("a file is not of HFile version 3; a major compaction rewrites it");
      }
      if (context.getEncryptionContext() != Encryption.Context.NONE) {
        throw new Obstacle("a file is encrypted");
      }
      if (!CODECS.contains(codec)) {
        throw new Obstacle("a file is compressed with " + codec);
      }
    }

    private byte[] info(String name) {
      return reader.getHFileInfo().get(Bytes.toBytes(name));
    }

    Fields describe() {
      byte[] keyValueVersion = info("KEY_VALUE_VERSION");
      Fields stream = new Fields()
                          .add(1, file.getPath().toString())
                          .add(3, reader.getDataBlockEncoding().getId())
                          .add(4, info("hfile.MAX_TAGS_LEN") != null)
                          .add(5, keyValueVersion != null && Bytes.toInt(keyValueVersion) == 1)
                          .add(7, reader.getFileContext().getCompression().ordinal())
                          .add(8, reader.getFileContext().isCompressTags());
      StoreFileReader storeReader = file.getReader();
      byte[] keepsOwn = info("SKIP_RESET_SEQ_ID");
      if (storeReader.isBulkLoaded() && (keepsOwn == null || !Bytes.toBoolean(keepsOwn))) {
        stream.add(6, storeReader.getSequenceID());
      }
      return stream;
    }

    long firstOffset() {
      return reader.getTrailer().getFirstDataBlockOffset();
    }

    /** Null if the file is empty. Its end is only a bound. */
    Extent lastBlock() {
      FixedFileTrailer trailer = reader.getTrailer();
      return trailer.getEntryCount() == 0
          ? null
          : new Extent(trailer.getLastDataBlockOffset(), trailer.getLoadOnOpenDataOffset(), null);
    }

    /** The data block in which the row would begin, or null if it precedes the file. */
    Extent blockAt(byte[] row, boolean mayCache) throws IOException {
      if (reader.getEntries() == 0) {
        return null;
      }
      BlockIndexReader index = reader.getDataBlockIndexReader();
      BlockWithScanInfo found =
          index.loadDataBlockWithScanInfo(PrivateCellUtil.createFirstOnRow(row), null, mayCache,
              true, false, reader.getDataBlockEncoding(), reader);
      if (found == null) {
        return null;
      }
      HFileBlock block = found.getHFileBlock();
      try {
        return new Extent(block.getOffset(), block.getOffset() + block.getOnDiskSizeWithHeader(),
            found.getNextIndexedKey());
      } finally {
        block.release();
      }
    }

    /** Null unless the cache holds the block, decompressed. */
    CachedBlock cached(long offset) {
      if (cache == null) {
        return null;
      }
      BlockCacheKey key =
          new BlockCacheKey(reader.getName(), offset, reader.isPrimaryReplicaReader(), null);
      HFileBlock block = (HFileBlock) cache.getBlock(key, false, false, false);
      if (block != null && !block.isUnpacked()) {
        block.release();
        return null;
      }
      return block == null ? null : new CachedBlock(block);
    }

    /** The reader's own stream, for positioned reads. The file system may not be checking it. */
    FSDataInputStream stream() {
      return reader.getContext().getInputStreamWrapper().getStream(
          reader.getContext().getInputStreamWrapper().shouldUseHBaseChecksum());
    }

    /** A new stream that the file system checks. */
    FSDataInputStream openChecked() throws IOException {
      FileSystem files = store.getFileSystem();
      return files.open(file.getFileInfo().getReferencedFileStatus(files).getPath());
    }

    void close() {
      pin.close();
    }
  }

  static final class CachedBlock implements AutoCloseable {
    private final HFileBlock block;
    private final ByteBuff cells;

    private CachedBlock(HFileBlock block) {
      this.block = block;
      cells = block.getBufferWithoutHeader();
    }

    boolean holdsCells() {
      return block.getBlockType().isData();
    }

    int size() {
      return cells.remaining();
    }

    int storedSize() {
      return block.getOnDiskSizeWithHeader();
    }

    void copyTo(ByteBuffer out) {
      cells.get(out, cells.position(), size());
    }

    @Override
    public void close() {
      block.release();
    }
  }
}
