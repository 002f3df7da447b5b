package harrow.shim.read;

import harrow.shim.Yielding;
import harrow.shim.hbase.PinnedFile;
import harrow.shim.proto.WorkerProto;
import harrow.shim.worker.Window;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The blocks of one pinned file. Those in the block cache are copied from it. The rest go as they
 * are stored, in large reads, and never enter the cache: the worker checks and decompresses them.
 */
public final class FileSource implements Source {
  private static final int HEADER_BYTES = 33;
  private static final int SIZE_AT = 8;
  private static final int MAX_BLOCK_BYTES = 256 << 20;

  final PinnedFile file;
  private final Yielding yielding = new Yielding();
  private FSDataInputStream checkedStream;
  private List<KeyRange> wanted;
  private boolean lookUp;
  private Iterator<KeyRange> ranges;
  private long offset;
  private PinnedFile.Extent last; // Of the ranges that have been taken. Null if they have no block.
  private boolean afterCached;

  public FileSource(PinnedFile file) {
    this.file = file;
  }

  @Override
  public WorkerProto.Call.Stream.Builder describe() {
    return file.describe();
  }

  @Override
  public void seek(List<KeyRange> to, boolean asLookUp) {
    wanted = to;
    lookUp = asLookUp;
    restart(file.firstOffset());
  }

  @Override
  public void reread(long from) throws IOException {
    if (checkedStream == null) {
      checkedStream = file.openChecked();
    }
    restart(from);
  }

  private void restart(long from) {
    ranges = wanted.iterator();
    offset = from;
    last = null;
  }

  /** Moves on through the ranges until a block is due. Returns false if none is. */
  private boolean findBlock() throws IOException {
    while ((last == null || offset > last.offset) && ranges.hasNext()) {
      KeyRange range = ranges.next();
      if (last != null && last.holdsAllBefore(range.stop)) {
        continue;
      }
      PinnedFile.Extent first = file.blockAt(range.start, lookUp);
      if (first != null && first.holdsAllBefore(range.stop)) {
        last = first;
      } else {
        last = range.stop.length == 0 ? file.lastBlock() : file.blockAt(range.stop, lookUp);
      }
      if (first != null && first.offset > offset) {
        offset = first.offset;
        afterCached = false;
      }
    }
    return last != null && offset <= last.offset;
  }

  @Override
  public boolean fill(Window window) throws IOException {
    for (boolean room = true; room && findBlock();) {
      try (PinnedFile.CachedBlock block = checkedStream == null ? file.cached(offset) : null) {
        room = block == null ? copyStored(window) : copyCached(block, window);
      }
      if (!lookUp) {
        yielding.offer();
      }
    }
    return !findBlock();
  }

  // These two return whether the window may take more.

  private boolean copyCached(PinnedFile.CachedBlock block, Window window) {
    if (block.holdsCells()) {
      if (!window.takes(block.size())) {
        return false;
      }
      block.copyTo(window.frame(Window.PLAIN, block.size()));
    }
    offset += block.storedSize();
    afterCached = true;
    return true;
  }

  private boolean copyStored(Window window) throws IOException {
    // One miss among hits is usually an index or Bloom block, so read just that.
    boolean single = afterCached;
    int length =
        (int) Math.min(last.end - offset, Math.max(HEADER_BYTES, single ? 0 : window.room()));
    byte[] bytes = read(length, window);
    int whole = 0;
    for (int size; offset + whole <= last.offset && (size = sizeAt(bytes, whole, length)) > 0;
         whole += size) {
      if (size > length - whole) {
        break;
      }
    }
    int first = sizeAt(bytes, 0, length);
    // A header that makes no sense goes as it is, for the worker to find fault with.
    int size = whole > 0 ? whole : first > 0 ? first : Math.min(length, HEADER_BYTES);
    if (!window.takes(size)) {
      return false;
    }
    window.frame(offset, size).put(size > length ? read(size, window) : bytes, 0, size);
    offset = first > 0 ? offset + size : Long.MAX_VALUE;
    afterCached = false;
    return single || offset > last.offset;
  }

  /** The size of the block at that place in the bytes, or 0 if its header is cut off or damaged. */
  private int sizeAt(byte[] bytes, int at, int length) {
    if (length - at < HEADER_BYTES) {
      return 0;
    }
    long size = HEADER_BYTES + Integer.toUnsignedLong(Bytes.toInt(bytes, at + SIZE_AT));
    return size <= Math.min(MAX_BLOCK_BYTES, last.end - offset - at) ? (int) size : 0;
  }

  private byte[] read(int length, Window window) throws IOException {
    byte[] bytes = window.scratch(length);
    (checkedStream == null ? file.stream() : checkedStream).readFully(offset, bytes, 0, length);
    return bytes;
  }

  @Override
  public void close() throws IOException {
    file.close();
    if (checkedStream != null) {
      checkedStream.close();
    }
  }
}
