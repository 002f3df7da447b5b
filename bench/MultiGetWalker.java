import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Scanner;
import java.util.Set;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** The peer of walker.cc, which sends one batched multi-get for each hop. */
public final class MultiGetWalker {
  /** Only a walk of the whole graph has more in one hop. Their cells would fill the heap. */
  private static final int MAX_GETS = 20_000;

  private MultiGetWalker() {}

  public static void main(String[] args) throws IOException {
    try (Connection connection = ConnectionFactory.createConnection();
         Table table = connection.getTable(Graph.NAME); Scanner in = new Scanner(System.in)) {
      while (in.hasNext()) {
        byte[] start = Bytes.toBytes(in.next());
        int hops = in.nextInt();
        long began = System.nanoTime();
        int count = within(table, start, hops);
        System.out.println(count + " " + (System.nanoTime() - began) / 1e9);
      }
    }
  }

  private static int within(Table table, byte[] start, int hops) throws IOException {
    // A key has eight bytes, so a long holds it.
    Set<Long> seen = new HashSet<>(List.of(Bytes.toLong(start)));
    List<Get> frontier = List.of(new Get(start));
    for (int hop = 1; hop <= hops; hop++) {
      List<Get> next = new ArrayList<>();
      for (int from = 0; from < frontier.size(); from += MAX_GETS) {
        for (Result row :
            table.get(frontier.subList(from, Math.min(frontier.size(), from + MAX_GETS)))) {
          for (Cell edge : row.rawCells()) {
            if (seen.add(Bytes.toLong(edge.getQualifierArray(), edge.getQualifierOffset()))
                && hop < hops) {
              next.add(new Get(CellUtil.cloneQualifier(edge)));
            }
          }
        }
      }
      frontier = next;
    }
    return seen.size() - 1;
  }
}
