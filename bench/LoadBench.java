import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** Loads a CSV file into an attached table: by `harrow load`, and by the stock buffered puts. */
final class LoadBench {
  private static final TableName TABLE = TableName.valueOf("loaded");
  private static final String TOTALS =
      "SELECT count(*), sum(info:chunksize), sum(length(info:key || info:location || info:name))"
      + " FROM loaded";
  private static final String[] LOCATIONS = {"Qiniu", "Qiniu2", "Jinshan", "Archive"};

  private final Rig rig;
  private final Path file;
  private final long rows;
  private long sizes;
  private long textBytes;

  LoadBench(Rig rig) {
    this.rig = rig;
    file = Path.of(rig.dir(), "rows.csv");
    rows = rig.rows() / 5;
  }

  void run() throws Exception {
    writeFile();
    new Race(String.format("loading %,d rows", rows), true)
        .add("harrow",
            ()
                -> rig.harrow("load", "loaded", file.toString(), "--key=key", "--family=info")
                       .contains("bulk loaded"))
        .add("puts", this::put)
        .before("harrow", this::renewTable)
        .before("puts", this::renewTable)
        .run(1, rig.rounds());
    checkAndDrop();
    Files.delete(file);
  }

  private void writeFile() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(file))) {
      out.println("key,chunksize,location,name");
      for (long row = 0; row < rows; row++) {
        int size = random.nextInt(4 << 20);
        String location = LOCATIONS[random.nextInt(LOCATIONS.length)];
        out.printf("%016x,%d,%s,obj-%016x%n", random.nextLong(), size, location, random.nextLong());
        sizes += size;
        textBytes += 16 + location.length() + 20;
      }
    }
  }

  private boolean put() throws IOException {
    try (BufferedReader in = Files.newBufferedReader(file);
         BufferedMutator table = rig.connection().getBufferedMutator(TABLE)) {
      byte[][] names = Bytes.toByteArrays(in.readLine().split(","));
      for (String line; (line = in.readLine()) != null;) {
        byte[][] fields = Bytes.toByteArrays(line.split(","));
        Put put = new Put(fields[0]);
        for (int i = 0; i < fields.length; i++) {
          put.addColumn(ChunkTable.FAMILY, names[i], fields[i]);
        }
        table.mutate(put);
      }
    }
    return true;
  }

  private Object renewTable() throws Exception {
    if (rig.connection().getAdmin().tableExists(TABLE)) {
      checkAndDrop();
    }
    rig.connection().getAdmin().createTable(
        TableDescriptorBuilder.newBuilder(TABLE)
            .setColumnFamily(ColumnFamilyDescriptorBuilder.of(ChunkTable.FAMILY))
            .build(),
        new ChunkTable(rows).splits());
    return rig.harrow("attach", "loaded");
  }

  private void checkAndDrop() throws Exception {
    if (!rig.sql(TOTALS, "--no-cache").equals(Rig.csvOf(rows, sizes, textBytes))) {
      throw new IOException("the table does not hold the file's rows");
    }
    rig.drop(TABLE);
  }
}
