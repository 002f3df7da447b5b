package harrow.shim.write;

import harrow.shim.hbase.Internals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.regionserver.RegionScanner;
import org.apache.hadoop.hbase.security.visibility.CellVisibility;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Deletes cells that have visibility labels. A marker hides a cell only if their labels are equal,
 * and no client can see a cell's labels. To delete one may uncover an older one with other labels,
 * so it takes rounds.
 */
final class Labels {
  private final Region region;
  private final List<Delete> rows;
  private final Set<String> tried = new HashSet<>();

  /** The deletes have markers of columns or of versions, and no labels. */
  Labels(Region region, List<Delete> rows) {
    this.region = region;
    this.rows = rows;
  }

  /** For the labelled cells that the caller can still see, and that the markers are meant for. */
  List<Delete> deletesOfSurvivors() throws IOException {
    List<Delete> deletes = new ArrayList<>();
    for (Delete row : rows) {
      Map<String, Delete> byLabel = new TreeMap<>();
      Scan scan = new Scan().withStartRow(row.getRow()).withStopRow(row.getRow(), true);
      Map<String, List<Cell>> markers = new HashMap<>();
      for (List<Cell> family : row.getFamilyCellMap().values()) {
        for (Cell marker : family) {
          scan.addColumn(CellUtil.cloneFamily(marker), CellUtil.cloneQualifier(marker));
          markers.computeIfAbsent(columnOf(marker), key -> new ArrayList<>()).add(marker);
        }
      }
      Internals.checkScan(region, scan.readAllVersions().setCacheBlocks(false));
      try (RegionScanner scanner = region.getScanner(scan)) {
        List<Cell> cells = new ArrayList<>();
        scanner.next(cells);
        for (Cell cell : cells) {
          mark(cell, markers.get(columnOf(cell)), byLabel);
        }
      }
      deletes.addAll(byLabel.values());
    }
    return deletes;
  }

  private static String columnOf(Cell cell) {
    return Bytes.toStringBinary(CellUtil.cloneFamily(cell)) + ":"
        + Bytes.toStringBinary(CellUtil.cloneQualifier(cell));
  }

  private void mark(Cell cell, List<Cell> markers, Map<String, Delete> byLabel) throws IOException {
    Cell marker = markers.stream().filter(it -> hides(it, cell)).findAny().orElse(null);
    String label = marker == null ? null : Internals.labelOf(cell);
    if (label == null) {
      return;
    }
    byte[] row = CellUtil.cloneRow(cell);
    String place = Bytes.toStringBinary(row) + "/" + columnOf(cell) + "/" + cell.getTimestamp();
    if (!tried.add(place + "/" + label)) {
      throw new DoNotRetryIOException("no marker hides the labelled cell " + place);
    }
    byLabel
        .computeIfAbsent(label, key -> new Delete(row).setCellVisibility(new CellVisibility(key)))
        .add(marker);
  }

  private static boolean hides(Cell marker, Cell cell) {
    return marker.getType() == Cell.Type.Delete ? cell.getTimestamp() == marker.getTimestamp()
                                                : cell.getTimestamp() <= marker.getTimestamp();
  }
}
