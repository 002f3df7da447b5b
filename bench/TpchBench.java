import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * TPC-H: Harrow on a cell of text for each field, against DuckDB and Phoenix on their own tables.
 */
final class TpchBench {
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
      TpchOnPhoenix.run(rig);
      for (TpchTable table : tables) {
        table.drop(phoenix);
      }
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
