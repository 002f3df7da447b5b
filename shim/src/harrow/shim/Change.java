package harrow.shim;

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
final class Change {
  private static final String RESULTS = "harrow.results.";

  final int position;
  final Mutation mutation;

  /** To go into the region with it. */
  final List<Mutation> local = new ArrayList<>();

  /** Each a harrow.pb.Action on another region. */
  final List<Fields> remote = new ArrayList<>();

  String rejection;

  Change(int position, Mutation mutation) {
    this.position = position;
    this.mutation = mutation;
  }

  /** Whether it has been made on another cluster. Any client can claim so, but is not believed. */
  boolean isReplicated() throws IOException {
    return !mutation.getClusterIds().isEmpty() && Internals.callerIsServer();
  }

  /**
   * Lets a rejected change through, without the writes that triggers have asked for. A source would
   * send a refused write again for ever, and to drop it would make the clusters differ in silence.
   */
  void overrule() {
    rejection = null;
    local.clear();
    remote.clear();
  }

  /** An Increment or an Append holds only deltas, so each family's results are noted on it. */
  static void noteResults(Mutation mutation, List<Pair<Cell, Cell>> results) {
    Fields cells = new Fields();
    for (Pair<Cell, Cell> result : results) {
      Cell cell = result.getSecond();
      cells.add(1,
          new Fields()
              .add(1, CellUtil.cloneQualifier(cell))
              .add(2, CellUtil.cloneValue(cell))
              .add(3, cell.getTimestamp()));
    }
    if (!results.isEmpty()) {
      byte[] family = CellUtil.cloneFamily(results.get(0).getSecond());
      mutation.setAttribute(RESULTS + Bytes.toHex(family), cells.build().toByteArray());
    }
  }

  /** What the mutation will store in the family. */
  static List<Cell> cellsOf(Mutation mutation, byte[] family) throws Failure {
    List<Cell> given = mutation.getFamilyCellMap().getOrDefault(family, Collections.emptyList());
    if (given.isEmpty() || mutation instanceof Put || mutation instanceof Delete) {
      return given;
    }
    List<Cell> results = new ArrayList<>();
    for (byte[] bytes :
        Fields.parse(mutation.getAttribute(RESULTS + Bytes.toHex(family))).list(1)) {
      Fields cell = Fields.parse(bytes);
      results.add(CellBuilderFactory.create(CellBuilderType.SHALLOW_COPY)
                      .setRow(mutation.getRow())
                      .setFamily(family)
                      .setQualifier(cell.bytes(1))
                      .setValue(cell.bytes(2))
                      .setTimestamp(cell.number(3, 0))
                      .setType(Cell.Type.Put)
                      .build());
    }
    return results;
  }

  List<Cell> cells() throws Failure {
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
