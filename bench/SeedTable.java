import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.coprocessor.AggregateImplementation;
import org.apache.hadoop.hbase.util.Bytes;

/** The table `file`: a row for each chunk, in six regions of one file each. */
final class SeedTable {
  static final TableName NAME = TableName.valueOf("file");
  static final byte[] FAMILY = Bytes.toBytes("info");
  static final byte[] SIZE = Bytes.toBytes("chunksize");
  static final byte[] LOCATION = Bytes.toBytes("location");
  static final byte[] OBJECT = Bytes.toBytes("name");
  static final List<String> WANTED = List.of("Jinshan", "Qiniu", "Qiniu2");

  private static final List<String> LOCATIONS = List.of("Jinshan", "Qiniu", "Qiniu2", "Aliyun");
  private static final int REGIONS = 6;

  final long rows;

  /** The right answer: a count and a total for each wanted location. */
  final long[] totals = new long[2 * WANTED.size()];

  /** The total of all rows. */
  long sum;

  /** With 8-byte sizes, it has HBase's own aggregate endpoint in place of the benchmark's. */
  private final boolean longs;

  SeedTable(long rows, boolean longs) {
    this.rows = rows;
    this.longs = longs;
  }

  /** 16 hex digits, spread evenly. */
  byte[] key(long row) {
    return Bytes.toBytes(HexFormat.of().toHexDigits(row * Long.divideUnsigned(-1, rows)));
  }

  byte[][] splits() {
    return IntStream.range(1, REGIONS)
        .mapToObj(i -> key(rows * i / REGIONS))
        .toArray(byte[][] ::new);
  }

  /** The same rows every time. */
  List<Stream<Chunk>> regions() {
    return IntStream.range(0, REGIONS).mapToObj(this::region).toList();
  }

  private Stream<Chunk> region(int region) {
    SplittableRandom random = new SplittableRandom(region);
    return LongStream.range(rows * region / REGIONS, rows * (region + 1) / REGIONS)
        .mapToObj(row -> new Chunk(key(row), random));
  }

  void create(Connection connection, ColumnFamilyDescriptor family, Path staging)
      throws IOException {
    connection.getAdmin().createTable(
        TableDescriptorBuilder.newBuilder(NAME)
            .setColumnFamily(family)
            .setCoprocessor(longs ? AggregateImplementation.class.getName() : "JavaEndpoints")
            .setSplitEnabled(false)
            .build(),
        splits());
    BulkLoad.run(connection, NAME, staging, regions(), chunk -> {
      count(chunk);
      return cellsOf(chunk, FAMILY);
    });
  }

  private void count(Chunk chunk) {
    sum += chunk.size;
    if (chunk.location < WANTED.size()) {
      totals[2 * chunk.location]++;
      totals[2 * chunk.location + 1] += chunk.size;
    }
  }

  List<KeyValue> cellsOf(Chunk chunk, byte[] family) {
    byte[] size = longs ? Bytes.toBytes((long) chunk.size) : Bytes.toBytes("" + chunk.size);
    byte[] location = Bytes.toBytes(LOCATIONS.get(chunk.location));
    return List.of(new KeyValue(chunk.key, family, SIZE, chunk.time, size),
        new KeyValue(chunk.key, family, LOCATION, chunk.time, location),
        new KeyValue(chunk.key, family, OBJECT, chunk.time, chunk.name));
  }

  static final class Chunk {
    final byte[] key;
    final long time;
    final int size;
    final int location;
    final byte[] name;

    private Chunk(byte[] key, SplittableRandom random) {
      this.key = key;
      time = 1_700_000_000_000L + random.nextLong(30_000_000_000L);
      size = random.nextInt(4 << 20);
      location = random.nextInt(LOCATIONS.size());
      name = Bytes.toBytes("obj-" + HexFormat.of().toHexDigits(random.nextLong()));
    }
  }
}
