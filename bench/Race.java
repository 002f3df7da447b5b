import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Several ways to one answer. They take turns, and every answer is checked. */
final class Race {
  interface Way {
    Object run() throws Throwable;
  }

  private record Runner(Way way, Object expected, List<Double> seconds) {}

  private final Map<String, Way> setUps = new LinkedHashMap<>();

  private final String title;
  private final Object expected;
  private final Map<String, Runner> runners = new LinkedHashMap<>();

  Race(String title, Object expected) {
    this.title = title;
    this.expected = expected;
  }

  /** The others are measured against the first. */
  Race add(String name, Way way) {
    return add(name, way, expected);
  }

  Race add(String name, Way way, Object itsAnswer) {
    runners.put(name, new Runner(way, itsAnswer, new ArrayList<>()));
    return this;
  }

  /** Has `setUp` run, untimed, before each turn of that way. */
  Race before(String name, Way setUp) {
    setUps.put(name, setUp);
    return this;
  }

  /** Runs one way, and returns its wall time in seconds. */
  double time(String name) {
    Runner runner = runners.get(name);
    try {
      setUps.getOrDefault(name, () -> null).run();
      long start = System.nanoTime();
      Object answer = runner.way.run();
      double seconds = secondsSince(start);
      if (!answer.equals(runner.expected)) {
        throw new IllegalStateException(
            String.format("it gave %.999s, not %.999s", answer, runner.expected));
      }
      return seconds;
    } catch (Throwable e) {
      throw new IllegalStateException(name + " failed", e);
    }
  }

  void record(String name, double seconds) {
    runners.get(name).seconds.add(seconds);
  }

  /** Warming up fills the block cache, compiles the Java and starts the workers. */
  void run(int warmUps, int rounds) {
    for (int round = -warmUps; round < rounds; round++) {
      for (String name : runners.keySet()) {
        double seconds = time(name);
        if (round >= 0) {
          record(name, seconds);
        }
      }
    }
    report();
  }

  void report() {
    System.out.printf("%n%s%n", title);
    double first = quantile(runners.values().iterator().next().seconds, 0.5);
    runners.forEach((name, runner) -> {
      double median = quantile(runner.seconds, 0.5);
      System.out.printf("  %-12s %9.5f s (%.5f to %.5f)  %6.2fx%n", name, median,
          quantile(runner.seconds, 0), quantile(runner.seconds, 1), median / first);
    });
  }

  static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }

  static double quantile(List<Double> values, double fraction) {
    Collections.sort(values);
    return values.get((int) Math.round(fraction * (values.size() - 1)));
  }
}
