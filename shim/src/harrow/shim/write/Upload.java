package harrow.shim.write;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import harrow.shim.Failure;
import harrow.shim.Runner;
import harrow.shim.hbase.NewFile;
import harrow.shim.hbase.WriteLimits;
import harrow.shim.index.EntryFiles;
import harrow.shim.index.Index;
import harrow.shim.proto.Proto;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.regionserver.Store;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Rows on their way into one region, as an HFile for each family. The shim writes the files itself,
 * so they hold no tag, no row of another region and nothing out of order.
 */
final class Upload implements AutoCloseable {
  private static final byte PUT = Cell.Type.Put.getCode();
  private static final byte DELETE_COLUMN = Cell.Type.DeleteColumn.getCode();

  final long timeMs;
  private final Runner runner;
  private final Region region;
  private final long maxCellBytes;
  private final Map<byte[], Store> stores = new TreeMap<>(Bytes.BYTES_COMPARATOR);
  private final Map<byte[], NewFile> files = new TreeMap<>(Bytes.BYTES_COMPARATOR);
  private final List<EntryFiles> entries = new ArrayList<>();

  Upload(Runner runner, Proto.Uploading first) throws IOException {
    this.runner = runner;
    region = runner.region;
    timeMs = first.hasTimeMs() ? first.getTimeMs() : System.currentTimeMillis();
    maxCellBytes = new WriteLimits(runner.environment).maxCellBytes();
    BulkRules.checkTable(runner);
    for (ByteString name : first.getFamiliesList()) {
      Store store = region.getStore(name.toByteArray());
      if (store == null) {
        throw Failure.noPath("the table has no family " + Bytes.toStringBinary(name.toByteArray()));
      }
      BulkRules.checkFamily(store.getColumnFamilyDescriptor());
      stores.put(name.toByteArray(), store);
    }
    for (Index index : Index.of(region.getTableDescriptor())) {
      entries.add(new EntryFiles(runner, index));
    }
  }

  /** src/host/row_spool.h lays the rows out. */
  void add(ByteString rows) throws IOException {
    byte[] bytes = rows.toByteArray();
    CodedInputStream in = CodedInputStream.newInstance(bytes);
    byte[] family = {};
    NewFile file = null;
    while (!in.isAtEnd()) {
      byte[] row = in.readRawBytes(in.readRawVarint32());
      if (row.length == 0 || !region.getRegionInfo().containsRow(row)) {
        throw Failure.malformed();
      }
      for (int count = in.readRawVarint32(); count > 0; count--) {
        int familySize = in.readRawVarint32();
        int familyAt = pass(in, familySize);
        if (file == null || !Bytes.equals(family, 0, family.length, bytes, familyAt, familySize)) {
          family = Bytes.copy(bytes, familyAt, familySize);
          file = fileOf(family);
        }
        int qualifierSize = in.readRawVarint32();
        int qualifierAt = pass(in, qualifierSize);
        byte type = in.readRawByte();
        long timestamp = in.readBool() ? in.readRawLittleEndian64() : timeMs;
        int valueSize = in.readRawVarint32();
        int valueAt = pass(in, valueSize);
        if ((type != PUT && type != DELETE_COLUMN) || timestamp < 0) {
          throw Failure.malformed();
        }
        if (row.length + qualifierSize + valueSize > maxCellBytes) {
          throw new Failure(Failure.INVALID, "a cell passes hbase.server.keyvalue.maxsize");
        }
        KeyValue cell = new KeyValue(row, 0, row.length, family, 0, family.length, bytes,
            qualifierAt, qualifierSize, timestamp,
            type == PUT ? KeyValue.Type.Put : KeyValue.Type.DeleteColumn, bytes, valueAt,
            valueSize);
        file.add(cell);
        for (EntryFiles it : entries) {
          it.addFor(row, cell);
        }
      }
    }
    for (EntryFiles it : entries) {
      if (it.full()) {
        it.write();
      }
    }
  }

  /** Passes over so many bytes, and returns where they are. */
  private static int pass(CodedInputStream in, int size) throws IOException {
    in.skipRawBytes(size);
    return in.getTotalBytesRead() - size;
  }

  private NewFile fileOf(byte[] family) throws IOException {
    Store store = stores.get(family);
    if (store == null) {
      throw Failure.malformed();
    }
    if (!files.containsKey(family)) {
      files.put(family,
          new NewFile(region, store.getColumnFamilyDescriptor(), store.getReadOnlyConfiguration()));
    }
    return files.get(family);
  }

  /** The entries of any index go first, so that it never holds too little. */
  void load() throws IOException {
    for (EntryFiles it : entries) {
      it.finish();
    }
    // The region may reopen with other indexes or triggers. If that is after this check, the files
    // are gone with its .tmp folder.
    region.startRegionOperation();
    region.closeRegionOperation();
    if (!files.isEmpty() && !NewFile.loadHere(runner.environment, files.values())) {
      throw new Failure(Failure.UNAVAILABLE, "the region has changed during a bulk load");
    }
    for (byte[] family : files.keySet()) {
      NewFile.compactIfDue(runner.environment, stores.get(family));
    }
  }

  @Override
  public void close() {
    files.values().forEach(NewFile::close);
  }
}
