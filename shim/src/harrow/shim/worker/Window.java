package harrow.shim.worker;

import com.google.protobuf.Message;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Room for one answer to the worker. src/worker/link.h lays out its frames. */
public final class Window {
  /** In place of a file offset: the frame holds one block's plain cells. */
  public static final long PLAIN = -1;

  private static final int HEADER_BYTES = 12;

  private ByteBuffer shared;
  private boolean piped;
  private final byte[] scratch;
  private ByteBuffer overflow;

  Window(ByteBuffer shared, byte[] scratch) {
    this.shared = shared;
    this.scratch = scratch;
  }

  /**
   * Sends the frames through the pipe instead. Shared memory is a file, which may lie on a disk.
   */
  public void avoidSharedMemory() {
    shared = ByteBuffer.allocate(shared.remaining());
    piped = true;
  }

  /** The size of the largest frame that the shared memory still has room for. */
  public int room() {
    return overflow == null ? Math.max(shared.remaining() - HEADER_BYTES, 0) : 0;
  }

  /** An empty window takes a frame of any size. */
  public boolean takes(int size) {
    return overflow == null && (size <= room() || shared.position() == 0);
  }

  /** Starts a frame that the window takes. The caller puts exactly that many bytes. */
  public ByteBuffer frame(long offset, int size) {
    if (HEADER_BYTES + size > shared.remaining()) {
      overflow = ByteBuffer.allocate(HEADER_BYTES + size);
    }
    return (overflow == null ? shared : overflow).putLong(offset).putInt(size);
  }

  /** Sends bytes that are not a frame. */
  public void message(Message message) {
    overflow = ByteBuffer.wrap(message.toByteArray());
  }

  /** An array of at least that size, to use until the window is filled. */
  public byte[] scratch(int size) {
    return size <= scratch.length ? scratch : new byte[size];
  }

  public int sharedBytes() {
    return piped ? 0 : shared.position();
  }

  public byte[] overflow() {
    if (overflow != null) {
      return overflow.array();
    }
    return piped ? Arrays.copyOf(shared.array(), shared.position()) : new byte[0];
  }
}
