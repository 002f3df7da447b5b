import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * TPC-H: Harrow on a cell of text for each field, against DuckDB and Phoenix on their own tables.
 */
final class TpchBench {
  private static final int PHOENIX_SECONDS = 90;

  private TpchBench() {}

  static void run(Rig rig) throws Throwable {
    List<TpchTable> tables = TpchTable.generate(rig);
    for (TpchTable table : tables) {
      table.loadForHarrow();
    }
    System.out.print(Rig.run(List.of("build/venv/bin/python", "bench/tpch.py", rig.address(),
        TpchTable.folder(rig).toString(), String.valueOf(rig.rounds()))));
    try (PhoenixPeer phoenix = new PhoenixPeer()) {
      for (TpchTable table : tables) {
        table.loadForPhoenix(phoenix);
      }
      String[] queries = Files.readString(Path.of("tests/system/tpch.sql")).split(";");
      race(rig, phoenix, "TPC-H Q1", turn -> queries[0].replace("'90'", "'" + (90 + turn) + "'"));
      race(rig, phoenix, "TPC-H Q6", turn -> queries[1].replace("< 24", "< " + (24 + turn)));
      allOnPhoenix(rig, phoenix);
      for (TpchTable table : tables) {
        table.drop(phoenix);
      }
    }
  }

  /** For each query, tpch.py has left Harrow's time, the text for Phoenix, and the answer. */
  private static void allOnPhoenix(Rig rig, PhoenixPeer phoenix) throws Exception {
    System.out.printf("%nTPC-H on Phoenix, against Harrow connected%n");
    List<Double> ratios = new ArrayList<>();
    for (int number = 1; number <= 22; number++) {
      String[] parts = Files.readString(TpchTable.folder(rig).resolve(number + ".txt")).split("\f");
      try {
        double best = Double.MAX_VALUE;
        // A quick query is run twice, in case the first run has only warmed it.
        for (int turn = 0; turn == 0 || (turn == 1 && best < 10); turn++) {
          long start = System.nanoTime();
          String answer = phoenix.query(parts[1], PHOENIX_SECONDS);
          best = Math.min(best, Race.secondsSince(start));
          checkAlike(answer, parts[2]);
        }
        ratios.add(best / Double.parseDouble(parts[0]));
        System.out.printf("  Q%-2d %8.2f s  %6.1fx%n", number, best, ratios.get(ratios.size() - 1));
      } catch (SQLException | RuntimeException e) {
        System.out.printf("  Q%-2d no answer: %.120s%n", number, e.toString().replace('\n', ' '));
      }
    }
    System.out.printf("  %d finished, %.1fx as a geometric mean%n", ratios.size(),
        Math.exp(ratios.stream().mapToDouble(Math::log).average().orElseThrow()));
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

  /** Each turn has other parameters. Phoenix has no intervals. */
  private static void race(Rig rig, PhoenixPeer phoenix, String title, IntFunction<String> queries)
      throws Exception {
    Race race =
        new Race(title, null).add("harrow", null).add("--no-cache", null).add("phoenix", null);
    for (int turn = -2; turn < rig.rounds(); turn++) {
      String query = queries.apply(turn);
      if (query.equals(queries.apply(turn + 1))) {
        throw new IllegalStateException(title + " has no such parameter");
      }
      String ours = query.substring(query.indexOf("select"));
      String theirs = query.replaceAll("- interval '(\\d+)' day \\(3\\)", "- $1")
                          .replace("date '1994-01-01' + interval '1' year", "date '1995-01-01'");
      Race once = new Race(title, plainly(rig.sql(ours, "--no-cache")))
                      .add("harrow", () -> plainly(rig.sql(ours)))
                      .add("--no-cache", () -> plainly(rig.sql(ours, "--no-cache")))
                      .add("phoenix", () -> plainly(phoenix.query(theirs)));
      for (String way : List.of("harrow", "--no-cache", "phoenix")) {
        double seconds = once.time(way);
        if (turn >= 0) {
          race.record(way, seconds);
        }
      }
    }
    race.report();
  }

  /** Without zeros at the ends of numbers, and with Q1's averages cut to Phoenix's four places. */
  private static List<String> plainly(String csv) {
    List<String> fields = new ArrayList<>();
    for (String line : csv.lines().toList()) {
      String[] row = line.split(",");
      for (int i = 0; i < row.length; i++) {
        if (Character.isDigit(row[i].charAt(0))) {
          BigDecimal number = new BigDecimal(row[i]);
          row[i] = (i >= 6 && i <= 8 ? number.setScale(4, RoundingMode.DOWN) : number)
                       .stripTrailingZeros()
                       .toPlainString();
        }
        fields.add(row[i]);
      }
    }
    return fields;
  }
}
