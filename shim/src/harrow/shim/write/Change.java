package harrow.shim.write;

import static com.google.protobuf.ByteString.copyFrom;

import harrow.shim.hbase.Internals;
import harrow.shim.proto.Proto;
import harrow.shim.proto.WorkerProto;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellBuilderFactory;
import org.apache.hadoop.hbase.CellBuilderType;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Pair;

/** One mutation of a batch, and what triggers make of it. */
public final class Change {
  private static final String RESULTS = "harrow.results.";

  public final int position;
  final Mutation mutation;

  /** To go into the region with it. */
  public final List<Mutation> local = new ArrayList<>();

  /** For other regions. */
  final List<Proto.Action> remote = new ArrayList<>();

  public String rejection;

  public Change(int position, Mutation mutation) {
    this.position = position;
    this.mutation = mutation;
  }

  /** Whether it has been made on another cluster. Any client can claim so, but is not believed. */
  public boolean isReplicated() throws IOException {
    return !mutation.getClusterIds().isEmpty() && Internals.callerIsServer();
  }

  /**
   * Lets a rejected change through, without the writes that triggers have asked for. A source would
   * send a refused write again for ever, and to drop it would make the clusters differ in silence.
   */
  public void overrule() {
    rejection = null;
    local.clear();
    remote.clear();
  }

  /** An Increment or an Append holds only deltas, so each family's results are noted on it. */
  public static void noteResults(Mutation mutation, List<Pair<Cell, Cell>> results) {
    WorkerProto.Results.Builder cells = WorkerProto.Results.newBuilder();
    for (Pair<Cell, Cell> result : results) {
      Cell cell = result.getSecond();
      cells.addCellsBuilder()
          .setQualifier(copyFrom(CellUtil.cloneQualifier(cell)))
          .setValue(copyFrom(CellUtil.cloneValue(cell)))
          .setTimestamp(cell.getTimestamp());
    }
    if (!results.isEmpty()) {
      byte[] family = CellUtil.cloneFamily(results.get(0).getSecond());
      mutation.setAttribute(RESULTS + Bytes.toHex(family), cells.build().toByteArray());
    }
  }

  /** What the mutation will store in the family. */
  public static List<Cell> cellsOf(Mutation mutation, byte[] family) throws IOException {
    List<Cell> given = mutation.getFamilyCellMap().getOrDefault(family, Collections.emptyList());
    if (given.isEmpty() || mutation instanceof Put || mutation instanceof Delete) {
      return given;
    }
    List<Cell> results = new ArrayList<>();
    byte[] noted = mutation.getAttribute(RESULTS + Bytes.toHex(family));
    for (WorkerProto.Results.Cell cell : WorkerProto.Results.parseFrom(noted).getCellsList()) {
      results.add(CellBuilderFactory.create(CellBuilderType.SHALLOW_COPY)
                      .setRow(mutation.getRow())
                      .setFamily(family)
                      .setQualifier(cell.getQualifier().toByteArray())
                      .setValue(cell.getValue().toByteArray())
                      .setTimestamp(cell.getTimestamp())
                      .setType(Cell.Type.Put)
                      .build());
    }
    return results;
  }

  List<Cell> cells() throws IOException {
    List<Cell> cells = new ArrayList<>();
    for (byte[] family : mutation.getFamilyCellMap().keySet()) {
      cells.addAll(cellsOf(mutation, family));
    }
    return cells;
  }

  /** In the form of Call.changes in proto/worker.proto. */
  void writeTo(DataOutputStream out) throws IOException {
    out.writeByte(kind());
    writeSized(out, mutation.getRow());
    List<Cell> cells = cells();
    out.writeInt(cells.size());
    for (Cell cell : cells) {
      writeSized(out, CellUtil.cloneFamily(cell));
      writeSized(out, CellUtil.cloneQualifier(cell));
      writeSized(out, CellUtil.cloneValue(cell));
      out.writeLong(cell.getTimestamp());
      out.writeByte(cell.getType().getCode());
    }
  }

  private static void writeSized(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  // As in include/harrow/abi.h.
  private int kind() {
    if (mutation instanceof Increment) {
      return 2;
    }
    if (mutation instanceof Append) {
      return 3;
    }
    return mutation instanceof Delete ? 1 : 0;
  }
}
