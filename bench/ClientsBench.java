import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;

/** The Python package against the stock client, and `harrow serve` against the C++ API. */
final class ClientsBench {
  private ClientsBench() {}

  static void run(Rig rig) throws Throwable {
    ChunkTable chunks = new ChunkTable(rig.rows());
    chunks.create(rig, ChunkTable.PLAIN);
    rig.harrow("sql", "DECLARE TABLE file (chunksize integer, location text, name text)");
    Process python = new ProcessBuilder("build/venv/bin/python", "bench/to_arrow.py", rig.address())
                         .redirectError(ProcessBuilder.Redirect.INHERIT)
                         .start();
    Race race =
        new Race("three columns of all rows", null).add("pyarrow", null).add("stock scan", null);
    try (PrintStream out = new PrintStream(python.getOutputStream(), true);
         BufferedReader in = python.inputReader()) {
      for (int round = -2; round < rig.rounds(); round++) {
        long start = System.nanoTime();
        String theirs = scan(rig, chunks);
        double seconds = Race.secondsSince(start);
        out.println();
        String[] ours = in.readLine().split(" ");
        if (!ours[0].equals(theirs)) {
          throw new IllegalStateException(ours[0] + " is not " + theirs);
        }
        if (round >= 0) {
          race.record("pyarrow", Double.parseDouble(ours[1]));
          race.record("stock scan", seconds);
        }
      }
    }
    python.waitFor();
    race.report();
    System.out.print(Rig.run(
        List.of("build/venv/bin/python", "bench/served.py", rig.address(), "" + rig.rounds())));
    rig.drop(chunks.name);
  }

  /** Gives the rows, the total size, and the bytes of the two texts. It keeps nothing. */
  private static String scan(Rig rig, ChunkTable chunks) throws IOException {
    long rows = 0;
    long total = 0;
    long bytes = 0;
    try (Table table = rig.connection().getTable(chunks.name);
         ResultScanner scanner = table.getScanner(new Scan())) {
      for (Result row : scanner) {
        Cell[] cells = row.rawCells();
        long size = 0;
        for (int i = 0; i < cells[0].getValueLength(); i++) {
          size = size * 10 + cells[0].getValueArray()[cells[0].getValueOffset() + i] - '0';
        }
        rows++;
        total += size;
        bytes += cells[1].getValueLength() + cells[2].getValueLength();
      }
    }
    return Rig.csvOf(rows, total, bytes).trim();
  }
}
