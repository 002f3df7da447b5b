package harrow.shim.worker;

import harrow.shim.Yielding;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Unpacks a worker from the jar into a private folder and starts it. Closing removes the files. */
final class Launcher implements AutoCloseable {
  private static final String ETXTBSY = "error=26,";
  private static final int EX_USAGE = 64;
  private static final long START_SECONDS = 10;

  private final long giveUp = System.nanoTime() + TimeUnit.SECONDS.toNanos(START_SECONDS);
  private final List<Path> files = new ArrayList<>();
  private final Path folder;

  Launcher(String workDir) throws IOException {
    try {
      folder = Files.createTempDirectory(Paths.get(workDir), "harrow-");
    } catch (IOException e) {
      throw cannotUnpack(e);
    }
  }

  private static IOException cannotUnpack(IOException cause) {
    return new IOException("it cannot be unpacked (" + cause
        + "); set harrow.work.dir to a folder that the server can write, and that has room");
  }

  /** It costs only an empty file, because every page tries again where no worker can start. */
  void checkFolder() throws IOException {
    if (!Files.isExecutable(write(new ByteArrayInputStream(new byte[0]), "trial"))) {
      throw new IOException(folder.getParent() + " does not let programs run, as when it is mounted"
          + " noexec; set harrow.work.dir to a folder that does");
    }
  }

  Process start(boolean forPlugin, String... arguments) throws IOException, InterruptedException {
    Path program = unpack(forPlugin ? "harrow-plugin-worker" : "harrow-worker", "harrow-worker");
    List<String> command = new ArrayList<>(Collections.singletonList(program.toString()));
    // The plain worker is linked statically. The other must load plugins, so it needs a glibc.
    if (forPlugin && !runsOnOwnGlibc(program)) {
      command.addAll(0, unpackLoader());
    }
    command.addAll(Arrays.asList(arguments));
    return spawn(new ProcessBuilder(command).redirectError(Redirect.INHERIT));
  }

  boolean late() {
    return System.nanoTime() - giveUp > 0;
  }

  // The server's own comes first, since a plugin may use any other library of the server's.
  private boolean runsOnOwnGlibc(Path program) throws IOException, InterruptedException {
    Process trial =
        spawn(new ProcessBuilder(program.toString()).redirectError(new File("/dev/null")));
    try {
      return !trial.waitFor(START_SECONDS, TimeUnit.SECONDS) || trial.exitValue() == EX_USAGE;
    } finally {
      trial.destroyForcibly();
    }
  }

  /**
   * The words that run a program on the jar's glibc. All its libraries are loaded at once, because
   * their files are gone by the time that a plugin asks for them. A search path would not do:
   * another user could make the folder again.
   */
  private List<String> unpackLoader() throws IOException {
    if (folder.toString().matches(".*[ :].*")) {
      throw new IOException("glibc's loader takes no folder with a space or a colon in its name;"
          + " set harrow.work.dir to another");
    }
    List<String> libraries = new ArrayList<>();
    try (BufferedReader names =
             new BufferedReader(new InputStreamReader(open("libraries"), StandardCharsets.UTF_8))) {
      for (String name : names.readLine().split(" ")) {
        libraries.add(unpack(name, name).toString());
      }
    }
    // Named so that a list of processes shows a worker.
    Path loader = unpack("ld-linux-x86-64.so.2", "ld-harrow-worker");
    return Arrays.asList(loader.toString(), "--preload", String.join(":", libraries));
  }

  private static InputStream open(String resource) throws IOException {
    InputStream packed = Launcher.class.getResourceAsStream("/harrow/shim/" + resource);
    if (packed == null) {
      throw new IOException("the jar lacks " + resource);
    }
    return packed;
  }

  private Path unpack(String resource, String name) throws IOException {
    try (InputStream packed = open(resource)) {
      return write(yielding(packed), name);
    }
  }

  /** Inflating a worker takes as long as a hundred gets. */
  private static InputStream yielding(InputStream packed) {
    Yielding yielding = new Yielding();
    return new FilterInputStream(packed) {
      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        yielding.offer();
        return super.read(into, offset, length);
      }
    };
  }

  private Path write(InputStream bytes, String name) throws IOException {
    Path file = folder.resolve(name);
    files.add(file);
    try {
      Files.copy(bytes, file);
      return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r-x------"));
    } catch (IOException e) {
      throw cannotUnpack(e);
    }
  }

  // A child that any thread of the server forks during `unpack` holds the program open for writing
  // until its own exec, and until then the kernel refuses to run it.
  private Process spawn(ProcessBuilder builder) throws IOException, InterruptedException {
    builder.environment().clear();
    // A short call frees and takes hundreds of small pieces. By default glibc keeps 7 of each size.
    builder.environment().put("GLIBC_TUNABLES", "glibc.malloc.tcache_count=128");
    while (true) {
      try {
        return builder.start();
      } catch (IOException e) {
        if (!String.valueOf(e.getMessage()).contains(ETXTBSY) || late()) {
          throw e;
        }
        Thread.sleep(1);
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (Path file : files) {
      Files.deleteIfExists(file);
    }
    Files.deleteIfExists(folder);
  }
}
