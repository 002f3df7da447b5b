import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * TPC-H's 22 queries on Phoenix. A join can use up the servers' heaps, or run on past its timeout.
 * So the queries run in a process of their own, and after one that hangs, all starts afresh.
 *
 * <p>For each query, tpch.py has left Harrow's time, the text for Phoenix, and the answer.
 */
final class TpchOnPhoenix {
  private static final int QUERIES = 22;
  private static final int LIMIT_SECONDS = 75;

  private TpchOnPhoenix() {}

  static void run(Rig rig) throws IOException, InterruptedException {
    System.out.printf("%nTPC-H on Phoenix, against Harrow connected%n");
    List<Double> ratios = new ArrayList<>();
    for (int number = 1; number <= QUERIES;) {
      restartServers(rig, "-Xmx5g");
      int first = number;
      Process child = new ProcessBuilder("java", "@scripts/java-options", "-cp",
          System.getProperty("java.class.path"), "-Dlog4j.defaultInitOverride=true",
          "TpchOnPhoenix", TpchTable.folder(rig).toString(), "" + first)
                          .redirectError(ProcessBuilder.Redirect.INHERIT)
                          .start();
      try (BufferedReader lines = child.inputReader()) {
        for (String line; (line = lines.readLine()) != null; number++) {
          System.out.printf("  Q%-2d %s%n", number, line);
          if (!line.startsWith("no answer")) {
            ratios.add(Double.valueOf(line.replaceAll(".* (.*)x", "$1")));
          }
        }
      }
      if (number == first) {
        throw new IllegalStateException("Phoenix has failed before query " + first);
      }
    }
    System.out.printf("  %d finished, %.1fx as a geometric mean%n", ratios.size(),
        Math.exp(ratios.stream().mapToDouble(Math::log).average().orElseThrow()));
    restartServers(rig, System.getenv("SERVER_OPTIONS"));
  }

  private static void restartServers(Rig rig, String options)
      throws IOException, InterruptedException {
    for (int i = 0; i < 3; i++) {
      long pid = Long.parseLong(Files.readString(Path.of(rig.dir(), "server" + i + ".pid")).trim());
      ProcessHandle.of(pid)
          .filter(ProcessHandle::destroyForcibly)
          .ifPresent(it -> it.onExit().join());
    }
    Rig.run(List.of("env", "SERVER_OPTIONS=" + options, "scripts/cluster.sh", "start", rig.dir()));
  }

  /** TpchOnPhoenix FOLDER FIRST: prints a line for each query, up to one that hangs. */
  public static void main(String[] args) throws Exception {
    PhoenixPeer phoenix = new PhoenixPeer();
    for (String line : Files.readAllLines(Path.of("bench/tpch.txt")).stream().skip(1).toList()) {
      phoenix.query("SELECT count(*) FROM " + line.split(" ")[0]); // It fills the block cache.
    }
    var thread = Executors.newSingleThreadExecutor();
    for (int number = Integer.parseInt(args[1]); number <= QUERIES; number++) {
      String[] parts = Files.readString(Path.of(args[0], number + ".txt")).split("\f");
      try {
        double best = Double.MAX_VALUE;
        // A quick query is run twice, in case the first run has only warmed it.
        for (int turn = 0; turn == 0 || (turn == 1 && best < 10); turn++) {
          best = Math.min(
              best, thread.submit(() -> time(phoenix, parts)).get(LIMIT_SECONDS, TimeUnit.SECONDS));
        }
        System.out.printf("%6.2f s %6.1fx%n", best, best / Double.parseDouble(parts[0]));
      } catch (ExecutionException e) {
        System.out.printf("no answer: %.150s%n", e.getCause().toString().replace('\n', ' '));
      } catch (TimeoutException e) {
        System.out.printf("no answer in %d s%n", LIMIT_SECONDS);
        break;
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private static double time(PhoenixPeer phoenix, String[] parts) throws SQLException {
    long start = System.nanoTime();
    String answer = phoenix.query(parts[1]);
    double seconds = Race.secondsSince(start);
    checkAlike(answer, parts[2]);
    return seconds;
  }

  /** Phoenix cuts a quotient to four places. */
  private static void checkAlike(String answer, String expected) {
    String[] theirs = answer.split("[,\n]");
    String[] right = expected.split("[,\n]");
    boolean alike = theirs.length == right.length;
    for (int i = 0; alike && i < right.length; i++) {
      boolean number = right[i].matches("-?[\\d.]+") && theirs[i].matches("-?[\\d.E+]+");
      alike = number ? Math.abs(Double.parseDouble(theirs[i]) - Double.parseDouble(right[i])) < 0.01
                     : theirs[i].equals(right[i]);
    }
    if (!alike) {
      throw new IllegalStateException(String.format("a wrong one, %.80s", answer));
    }
  }
}
