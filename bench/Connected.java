import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Map;

/** A client in a process of its own. It answers each line with a result and its own seconds. */
final class Connected implements AutoCloseable {
  private final Process process;
  private final PrintStream out;
  private final BufferedReader in;

  Connected(Map<String, String> environment, String... command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().putAll(environment);
    process = builder.start();
    out = new PrintStream(process.getOutputStream(), true);
    in = process.inputReader();
  }

  double seconds(String question, Object expected) throws IOException {
    out.println(question);
    String line = in.readLine();
    if (line == null || !line.startsWith(expected + " ")) {
      throw new IOException(question + " gave " + line + ", not " + expected);
    }
    return Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1));
  }

  @Override
  public void close() {
    process.destroy();
  }
}
