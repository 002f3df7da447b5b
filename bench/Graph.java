import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** The table `graph`: a row for each vertex, whose qualifiers are its neighbours. */
final class Graph {
  static final TableName NAME = TableName.valueOf("graph");
  static final int VERTICES = 1_000_000;

  private static final byte[] FAMILY = Bytes.toBytes("e");
  private static final int REGIONS = 6;

  private final int[][] neighbours = new int[VERTICES][];

  /** Degrees follow Pareto's law, with a mean of 20. Edges favour some targets, spread evenly. */
  Graph() {
    SplittableRandom random = new SplittableRandom(1);
    for (int vertex = 0; vertex < VERTICES; vertex++) {
      int degree = (int) Math.round(10 / Math.sqrt(1 - random.nextDouble()));
      neighbours[vertex] =
          random.doubles(degree)
              .mapToInt(it -> (int) ((long) (it * it * VERTICES) * 618_033 % VERTICES))
              .sorted()
              .distinct()
              .toArray();
    }
  }

  long edges() {
    return Arrays.stream(neighbours).mapToLong(it -> it.length).sum();
  }

  static String key(int vertex) {
    return HexFormat.of().toHexDigits(vertex);
  }

  /** The right answer. */
  int within(int start, int hops) {
    BitSet seen = new BitSet();
    seen.set(start);
    int[] frontier = {start};
    for (int hop = 0; hop < hops; hop++) {
      IntStream.Builder next = IntStream.builder();
      for (int from : frontier) {
        for (int to : neighbours[from]) {
          if (!seen.get(to)) {
            seen.set(to);
            next.add(to);
          }
        }
      }
      frontier = next.build().toArray();
    }
    return seen.cardinality() - 1;
  }

  void writeCsv(Path file) throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      for (int from = 0; from < VERTICES; from++) {
        for (int to : neighbours[from]) {
          out.write(from + "," + to + "\n");
        }
      }
    }
  }

  /** Half of those vertices gain an edge, and half lose one. The changes stay in the memstore. */
  void changeOnePercent(Rig rig) throws IOException {
    SplittableRandom random = new SplittableRandom(4);
    try (BufferedMutator table = rig.connection().getBufferedMutator(NAME)) {
      for (int from : random.ints(0, VERTICES).distinct().limit(VERTICES / 100).toArray()) {
        int[] old = neighbours[from];
        byte[] row = Bytes.toBytes(key(from));
        if (random.nextBoolean()) {
          int to = random.nextInt(VERTICES);
          neighbours[from] = IntStream.concat(Arrays.stream(old), IntStream.of(to)).toArray();
          table.mutate(new Put(row).addColumn(FAMILY, Bytes.toBytes(key(to)), new byte[0]));
        } else {
          neighbours[from] = Arrays.copyOfRange(old, 1, old.length);
          table.mutate(new Delete(row).addColumns(FAMILY, Bytes.toBytes(key(old[0]))));
        }
      }
    }
  }

  void create(Rig rig) throws IOException {
    byte[][] splits = IntStream.range(1, REGIONS)
                          .mapToObj(i -> Bytes.toBytes(key(VERTICES * i / REGIONS)))
                          .toArray(byte[][] ::new);
    rig.connection().getAdmin().createTable(
        TableDescriptorBuilder.newBuilder(NAME)
            .setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY))
            .setSplitEnabled(false)
            .build(),
        splits);
    List<Stream<Integer>> regions = IntStream.range(0, REGIONS).mapToObj(Graph::region).toList();
    BulkLoad.run(rig, NAME, regions, this::cellsOf);
  }

  private static Stream<Integer> region(int region) {
    return IntStream.range(VERTICES * region / REGIONS, VERTICES * (region + 1) / REGIONS).boxed();
  }

  private List<KeyValue> cellsOf(Integer vertex) {
    byte[] row = Bytes.toBytes(key(vertex));
    return Arrays.stream(neighbours[vertex])
        .mapToObj(to -> new KeyValue(row, FAMILY, Bytes.toBytes(key(to)), 1, new byte[0]))
        .toList();
  }
}
