import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Table;

/** Every kind of write that a stock client makes: one at a time, or at random in the background. */
final class Writers {
  private static final byte[] FAMILY = {'w'};
  private static final byte[] TEXT = {'t'};
  private static final byte[] COUNTER = {'n'};

  private final Connections connections;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<long[]>> running = new ArrayList<>();
  private volatile boolean stopping;

  Writers(Connections connections) {
    this.connections = connections;
  }

  /** Four writers change w:t and w:n in the listed rows. The number is the seed. */
  void startWriters(Call call) throws IOException {
    stopping = false;
    for (int i = 0; i < 4; i++) {
      SplittableRandom random = new SplittableRandom(call.number * 4 + i);
      Table table = connections.of(null).getTable(call.tableName());
      running.add(threads.submit(() -> writeUntilStopped(table, call.list, random)));
    }
  }

  /** How many batches were written, and how many failed. */
  long[] stopWriters(Call call) throws Exception {
    stopping = true;
    long[] totals = new long[2];
    while (!running.isEmpty()) {
      long[] counts = running.remove(0).get();
      totals[0] += counts[0];
      totals[1] += counts[1];
    }
    return totals;
  }

  private long[] writeUntilStopped(Table table, List<String> rows, SplittableRandom random)
      throws Exception {
    long[] counts = new long[2];
    try (table) {
      while (!stopping || counts[0] + counts[1] < 10) {
        List<Row> batch = new ArrayList<>();
        for (int i = random.nextInt(5); i >= 0; i--) {
          batch.add(anyWrite(Call.bytes(rows.get(random.nextInt(rows.size()))), random));
        }
        try {
          table.batch(batch, new Object[batch.size()]);
          counts[0]++;
        } catch (IOException e) {
          counts[1]++;
        }
        Thread.sleep(20);
      }
    }
    return counts;
  }

  private static Row anyWrite(byte[] row, SplittableRandom random) throws IOException {
    byte[] text = Call.bytes((char) ('a' + random.nextInt(26)) + "" + random.nextInt(100));
    Put put = new Put(row).addColumn(FAMILY, TEXT, text);
    switch (random.nextInt(9)) {
      case 0:
        return new Put(row).addColumn(FAMILY, TEXT, 1 + random.nextInt(1000), text);
      case 1:
        return new Delete(row).addColumn(FAMILY, TEXT); // The version before it shows again.
      case 2:
        return new Delete(row).addFamily(FAMILY);
      case 3:
        return new Append(row).addColumn(FAMILY, TEXT, text);
      case 4:
        return new Increment(row).addColumn(FAMILY, COUNTER, random.nextInt(200) - 100);
      case 5:
        return CheckAndMutate.newBuilder(row).ifNotExists(FAMILY, TEXT).build(put);
      case 6:
        return RowMutations.of(List.of(put, new Increment(row).addColumn(FAMILY, COUNTER, 7)));
      default:
        return put;
    }
  }

  /**
   * A thread for each change writes it so many times: a put to a new row each time, or else a put
   * with an increment of n to the same row. Returns how many tries failed; a thread gives up after
   * `to` of them.
   */
  int repeat(Call call) throws Exception {
    List<Future<Integer>> writers = new ArrayList<>();
    Connection connection = connections.withNoRetry(null);
    for (Call.Change change : call.changes) {
      writers.add(threads.submit(() -> {
        int failures = 0;
        try (Table table = connection.getTable(call.tableName())) {
          for (long done = 0; done < call.number;) {
            try {
              writeOnce(table, change, done);
              done++;
            } catch (IOException e) {
              if (++failures > call.to) {
                throw e;
              }
              Thread.sleep(ThreadLocalRandom.current().nextInt(50));
            }
          }
        }
        return failures;
      }));
    }
    int failures = 0;
    for (Future<Integer> writer : writers) {
      failures += writer.get();
    }
    return failures;
  }

  private static void writeOnce(Table table, Call.Change change, long turn) throws IOException {
    byte[] family = Call.bytes(change.family);
    byte[] qualifier = Call.bytes(change.qualifier);
    byte[] value = Call.bytes(change.value);
    if (change.type.equals("Put")) {
      table.put(new Put(Call.bytes(change.row + turn)).addColumn(family, qualifier, value));
      return;
    }
    byte[] row = Call.bytes(change.row);
    table.mutateRow(RowMutations.of(List.of(new Put(row).addColumn(family, qualifier, value),
        new Increment(row).addColumn(family, COUNTER, 1))));
  }

  /** Two writers put the two listed values into one cell, so many times each, with no retry. */
  int race(Call call) throws Exception {
    List<Future<Integer>> racers = new ArrayList<>();
    for (String value : call.list) {
      Table table = connections.withNoRetry(null).getTable(call.tableName());
      Put put =
          new Put(Call.bytes(call.row))
              .addColumn(Call.bytes(call.family), Call.bytes(call.qualifier), Call.bytes(value));
      racers.add(threads.submit(() -> countFailures(table, put, call.number)));
    }
    return racers.get(0).get() + racers.get(1).get();
  }

  private static int countFailures(Table table, Put put, long times) throws IOException {
    int failures = 0;
    try (table) {
      for (long i = 0; i < times; i++) {
        try {
          table.put(put);
        } catch (IOException e) {
          failures++;
        }
      }
    }
    return failures;
  }
}
