package harrow.shim.cache;

import com.google.protobuf.ByteString;
import harrow.shim.cache.Shelf.Run;
import harrow.shim.cache.Shelf.Segment;
import harrow.shim.proto.Proto;
import harrow.shim.proto.Proto.SegmentName.Kind;
import harrow.shim.proto.WorkerProto;
import harrow.shim.read.KeyRange;
import harrow.shim.read.Request;
import harrow.shim.worker.Window;
import harrow.shim.worker.Worker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;

/** One scan's use of the cache, after its rights have been checked. See src/worker/link.h. */
public final class CacheSession implements AutoCloseable {
  private static final int RUNS_PER_ANSWER = 16;
  private static final int MAX_NAMES_IN_USE = 1000;
  /** Only a hop that has a condition reads the first. */
  private static final List<ByteString> EDGE_NAMES =
      Stream.of(Kind.CELL_VALUES, Kind.VALUE, Kind.QUALIFIERS, Kind.NEWEST, Kind.SPREAD)
          .map(kind -> Proto.SegmentName.newBuilder().setKind(kind).build().toByteString())
          .collect(Collectors.toList());

  public enum Purpose { QUERY, WARM, REFILL }

  private final ColumnCache cache;
  private final TableName table;
  private final long cap;
  private final String plugin;
  private final Purpose purpose;
  private final ByteString regionStart;
  private final List<ByteString> families = new ArrayList<>();
  private final Set<ByteString> files = new HashSet<>();

  private final Set<ByteString> names = new HashSet<>();
  private final List<Segment> listed = new ArrayList<>(); // They are pinned.
  private final Set<ByteString> listedHeads = new HashSet<>();
  private Admission admission; // Null until it has met a shortage.
  private KeyRange shortage;

  // Of the run that is being written.
  private ByteString head;
  private final List<Segment> unpublished = new ArrayList<>();
  private int writing;
  private int written;

  /** `cap` is the table's own. */
  public CacheSession(ColumnCache cache, TableName table, long cap, String plugin, Purpose purpose,
      WorkerProto.CallOrBuilder snapshot) {
    this.cache = cache;
    this.table = table;
    this.cap = cap;
    this.plugin = plugin;
    this.purpose = purpose;
    regionStart = snapshot.getRows().getStart();
    snapshot.getFamiliesList().forEach(family -> families.add(family.getName()));
    snapshot.getStreamsList().forEach(stream -> files.add(stream.getIdentity()));
  }

  /** Returns the yes or no of the answer. */
  public boolean answer(Worker.Command command, Window window) throws IOException {
    switch (command.kind) {
      case Worker.FIND:
        window.message(find(WorkerProto.Search.parseFrom(command.payload)));
        return true;
      case Worker.COPY:
        copy(listed.get(command.stream), Math.toIntExact(command.argument), window);
        return true;
      case Worker.ADMIT:
        return admits(KeyRange.of(Proto.Range.parseFrom(command.payload)));
      case Worker.KEEP:
        return reserve(WorkerProto.Run.parseFrom(command.payload));
      case Worker.MISS:
        noteMisses(WorkerProto.Misses.parseFrom(command.payload));
        return true;
      default:
        return write(command.payload);
    }
  }

  private Shelf shelf() {
    return cache.shelf(table, families);
  }

  /** A plugin's worker could only have copies of whole segments, which few look-ups repay. */
  private void noteMisses(WorkerProto.Misses misses) {
    if (!plugin.isEmpty()) {
      return;
    }
    synchronized (cache) {
      Shelf.Demand demand = shelf().demands.computeIfAbsent(regionStart, it -> new Shelf.Demand());
      demand.ranges += misses.getRanges();
      if (demand.names.size() < MAX_NAMES_IN_USE) {
        demand.names.addAll(misses.getNamesList());
      }
    }
  }

  /** A refill that began before `cache clear` must not undo it. */
  private boolean isCalledOff() {
    return purpose == Purpose.REFILL && shelf().namesInUse.isEmpty();
  }

  /** Spares a hop's worker the first question that it would ask. See src/walk/edges.h. */
  public WorkerProto.Found findEdges(Request request) {
    byte[] stop = request.ranges.get(request.ranges.size() - 1).stop;
    return find(
        WorkerProto.Search.newBuilder()
            .setRows(new KeyRange(request.ranges.get(0).start, stop).toProto())
            .addAllNames(EDGE_NAMES.subList(request.message.hasQuery() ? 0 : 1, EDGE_NAMES.size()))
            .build());
  }

  private WorkerProto.Found find(WorkerProto.Search search) {
    names.addAll(search.getNamesList());
    WorkerProto.Found.Builder found = WorkerProto.Found.newBuilder();
    long now = System.nanoTime();
    synchronized (cache) {
      unpinListed();
      Shelf shelf = shelf();
      for (Run run : shelf.runsIn(KeyRange.of(search.getRows()))) {
        if (found.getRunsCount() == RUNS_PER_ANSWER) {
          found.setMore(true);
          break;
        }
        list(run, found, now);
      }
      if (plugin.isEmpty()) {
        cache.describeSlabs(found);
      }
    }
    return found.build();
  }

  private void list(Run run, WorkerProto.Found.Builder found, long now) {
    int first = listed.size();
    for (Segment segment : run.segments) {
      if (segment.isFor(plugin)) {
        segment.pins++;
        listed.add(segment);
        if (names.contains(segment.name)) {
          use(segment, now);
        }
      }
    }
    // A head that only a plugin's worker vouches for is no better than its segments.
    if (listed.size() > first) {
      found.addRuns(run.describe(listed.subList(first, listed.size())));
      listedHeads.add(run.headBytes);
    }
  }

  private void use(Segment segment, long now) {
    if (purpose == Purpose.REFILL) {
      return;
    }
    cache.touch(segment, now);
    Shelf shelf = segment.run.shelf;
    if (shelf.namesInUse.size() < MAX_NAMES_IN_USE || shelf.namesInUse.containsKey(segment.name)) {
      shelf.namesInUse.put(segment.name, now);
    }
  }

  private void unpinListed() {
    listed.forEach(cache::unpin);
    listed.clear();
    listedHeads.clear();
  }

  private static void copy(Segment segment, int from, Window window) throws IOException {
    if (from < 0 || from >= segment.size) {
      throw new IOException("a worker asks for bytes that its segment does not have");
    }
    int size = Math.min(segment.size - from, window.room());
    window.frame(Window.PLAIN, size).put(segment.slab.read(segment.offset + from, size));
  }

  private boolean admits(KeyRange rows) {
    synchronized (cache) {
      if (isCalledOff()) {
        return false;
      }
      Shelf shelf = shelf();
      long bytes = Math.max(shelf.offeredBytes, 1);
      if (cache.isResting() || cache.hasRoom(table, cap, bytes)) {
        return !cache.isResting();
      }
      for (Run run : shelf.runsIn(rows)) {
        if (!files.containsAll(run.head.getFilesList())) {
          cache.drop(run);
          bytes = 0; // Its room is free once this scan lets go of it.
        }
      }
      return cache.findVictims(table, cap, bytes, admit(shelf, rows)) != null;
    }
  }

  private Admission admit(Shelf shelf, KeyRange rows) {
    if (admission == null) {
      admission =
          new Admission(shelf, purpose == Purpose.QUERY ? shelf.lastShortage(rows.start) : null,
              purpose == Purpose.WARM ? names : null);
      shortage = rows;
    }
    shortage = new KeyRange(shortage.start, rows.stop);
    return admission;
  }

  private boolean reserve(WorkerProto.Run offered) throws IOException {
    KeyRange rows = KeyRange.of(Proto.RunHead.parseFrom(offered.getHead()).getRows());
    long bytes = 0;
    boolean fits = offered.getSegmentsCount() > 0;
    for (WorkerProto.Run.Segment segment : offered.getSegmentsList()) {
      fits &= segment.getSize() > 0 && segment.getSize() <= Slab.MAX_BYTES;
      bytes += Slab.roomFor(segment.getSize());
    }
    synchronized (cache) {
      forgetUnpublished();
      head = offered.getHead();
      if (!listedHeads.contains(head)) {
        unpinListed();
      }
      Shelf shelf = shelf();
      shelf.offeredBytes = bytes;
      if (fits) {
        dropOthersIn(shelf, rows);
      }
      return fits && makeRoom(shelf, rows, bytes) && allocate(shelf, rows, offered);
    }
  }

  private void dropOthersIn(Shelf shelf, KeyRange rows) {
    shelf.runsIn(rows).stream().filter(it -> !it.headBytes.equals(head)).forEach(cache::drop);
  }

  private boolean makeRoom(Shelf shelf, KeyRange rows, long bytes) {
    if (cache.hasRoom(table, cap, bytes)) {
      return true;
    }
    List<Segment> victims = cache.findVictims(table, cap, bytes, admit(shelf, rows));
    if (victims != null) {
      cache.evict(victims);
    }
    return victims != null;
  }

  private boolean allocate(Shelf shelf, KeyRange rows, WorkerProto.Run offered) {
    for (WorkerProto.Run.Segment wanted : offered.getSegmentsList()) {
      ByteString name = wanted.getName();
      Segment segment;
      while ((segment = cache.allocate(table, name, plugin, wanted.getSize())) == null) {
        if (cache.isResting() || !cache.evictOne(admit(shelf, rows))) {
          forgetUnpublished();
          return false;
        }
      }
      unpublished.add(segment);
    }
    return true;
  }

  private boolean write(byte[] piece) throws IOException {
    Segment segment = unpublished.get(writing);
    if (piece.length > segment.size - written) {
      throw new IOException("a worker writes more than it said");
    }
    try {
      segment.slab.write(segment.offset + written, piece);
    } catch (IOException e) {
      synchronized (cache) {
        cache.rest(e);
        forgetUnpublished();
      }
      return false;
    }
    written += piece.length;
    if (written == segment.size) {
      written = 0;
      if (++writing == unpublished.size()) {
        publish(Proto.RunHead.parseFrom(head));
      }
    }
    return true;
  }

  private void publish(Proto.RunHead parsed) {
    long now = System.nanoTime();
    synchronized (cache) {
      if (isCalledOff()) {
        forgetUnpublished();
        return;
      }
      Shelf shelf = shelf();
      Run fresh = new Run(shelf, head, parsed);
      dropOthersIn(shelf, fresh.rows);
      Run run = shelf.runs.computeIfAbsent(fresh.rows.start, start -> fresh);
      for (Segment segment : unpublished) {
        if (run.segments.stream().noneMatch(
                it -> it.name.equals(segment.name) && it.isFor(plugin))) {
          cache.publish(run, segment, now);
          use(segment, now);
        }
      }
      forgetUnpublished();
    }
  }

  private void forgetUnpublished() {
    unpublished.forEach(cache::unpin);
    unpublished.clear();
    writing = 0;
    written = 0;
  }

  /** Says where the page has ended. Its statement's later pages are not a second scan. */
  public void reached(byte[] stop) {
    if (shortage != null) {
      shortage = new KeyRange(shortage.start, stop);
    }
  }

  @Override
  public void close() {
    synchronized (cache) {
      unpinListed();
      forgetUnpublished();
      if (shortage != null && purpose == Purpose.QUERY) {
        shelf().noteShortage(shortage, System.nanoTime());
      }
    }
  }
}
