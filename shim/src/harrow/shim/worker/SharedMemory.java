package harrow.shim.worker;

import harrow.shim.Settings;
import harrow.shim.Yielding;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import org.apache.hbase.thirdparty.io.netty.util.internal.PlatformDependent;

/** The file that the server and one worker both map. */
public final class SharedMemory {
  private static final int MEGABYTES = 8;
  private static final int BYTES = MEGABYTES << 20;

  final Path file;
  private MappedByteBuffer bytes;
  private volatile boolean hurry;

  /** Where the shared folder has no room, the work folder takes the file. */
  static SharedMemory make(Settings settings) throws IOException {
    try {
      return new SharedMemory(settings.sharedDir);
    } catch (IOException first) {
      try {
        return new SharedMemory(settings.workDir);
      } catch (IOException second) {
        throw new IOException("neither " + settings.sharedDir + " nor " + settings.workDir
            + " takes its shared memory (" + first + "); make room, or set harrow.shared.dir");
      }
    }
  }

  /** What to do about a shared folder that may not serve every worker, or null. */
  public static String advice(Settings settings) {
    File folder = new File(settings.sharedDir);
    long wanted = MEGABYTES * (settings.workers + settings.hopWorkers + settings.triggerWorkers);
    String fault;
    if (!folder.canWrite()) {
      fault = "cannot be written";
    } else if (folder.getTotalSpace() >> 20 < wanted) {
      fault = "is too small";
    } else if (folder.getUsableSpace() < BYTES) {
      fault = "is full";
    } else {
      return null;
    }
    return folder + " " + fault + ", so workers may have to share memory through files in "
        + settings.workDir + ", which costs disk writes; give it room for " + wanted
        + " MiB, or set harrow.shared.dir";
  }

  // Written in full first: on a full tmpfs a write fails cleanly, but a store raises SIGBUS.
  private SharedMemory(String folder) throws IOException {
    file = Files.createTempFile(Paths.get(folder), "harrow-", "");
    try (FileChannel channel =
             FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      byte[] zeros = new byte[1 << 16];
      Yielding yielding = new Yielding();
      while (channel.position() < BYTES) {
        yielding.offer();
        channel.write(ByteBuffer.wrap(zeros));
      }
      bytes = channel.map(FileChannel.MapMode.READ_WRITE, 0, BYTES);
    } catch (IOException e) {
      unlink();
      throw e;
    }
  }

  void unlink() throws IOException {
    Files.deleteIfExists(file);
  }

  ByteBuffer slice(int at, int size) {
    ByteBuffer part = bytes.duplicate();
    part.limit(at + size).position(at);
    return part.slice();
  }

  /** The last byte is this flag. Safe from any thread. */
  synchronized void setHurry(boolean wanted) {
    hurry = wanted;
    if (bytes != null) {
      bytes.put(BYTES - 1, (byte) (wanted ? 1 : 0));
    }
  }

  boolean hurry() {
    return hurry;
  }

  /** No slice may be used afterwards. */
  synchronized void unmap() {
    if (bytes != null) {
      PlatformDependent.freeDirectBuffer(bytes);
      bytes = null;
    }
  }
}
