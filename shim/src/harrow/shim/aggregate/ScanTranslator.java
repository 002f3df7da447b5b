package harrow.shim.aggregate;

import static com.google.protobuf.ByteString.copyFrom;

import harrow.shim.Failure;
import harrow.shim.proto.Proto;
import harrow.shim.proto.Proto.Expression.Op;
import harrow.shim.read.KeyRange;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.ByteArrayComparable;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;
import org.apache.hadoop.hbase.filter.PrefixFilter;
import org.apache.hadoop.hbase.filter.RowFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Translates a stock client's Scan, filters and all, into a request for the same cells of one
 * region. Throws NO_PATH if there is none. No client of Harrow's takes part, so no planner does.
 */
final class ScanTranslator {
  private static final byte TEXT_TAG = 6; // src/base/value.h

  byte[] start;
  byte[] stop;

  private final Scan scan;
  private final Map<byte[], List<byte[]>> families = new TreeMap<>(Bytes.BYTES_COMPARATOR);
  private final Proto.Query.Builder query = Proto.Query.newBuilder();
  private final List<String> columns = new ArrayList<>();

  /** To count rows, the stock code drops the first qualifier from the scan; so does this. */
  ScanTranslator(Scan scan, boolean countsRows, RegionInfo region) throws Failure {
    this.scan = scan;
    require(scan.getMaxVersions() == 1 && !scan.isReversed() && !scan.isRaw() && !scan.isGetScan()
        && scan.getBatch() <= 0 && scan.getMaxResultsPerColumnFamily() < 0
        && scan.getRowOffsetPerColumnFamily() == 0 && scan.getAttributesMap().isEmpty()
        && scan.getColumnFamilyTimeRange().isEmpty() && scan.getTimeRange().getMax() > 0);
    start = region.getStartKey();
    stop = region.getEndKey();
    narrow(scan.includeStartRow() ? scan.getStartRow() : after(scan.getStartRow()),
        scan.includeStopRow() ? after(scan.getStopRow()) : scan.getStopRow());
    chooseCells(countsRows);

    List<Integer> conditions = new ArrayList<>();
    Filter filter = scan.getFilter();
    if (filter != null && !(countsRows && filter.getClass() == FirstKeyOnlyFilter.class)) {
      addConditions(filter, conditions);
    }
    if (!conditions.isEmpty()) {
      query.setFilter(connect(Op.AND, conditions));
    }
    require(stop.length == 0 || Bytes.compareTo(start, stop) < 0);
  }

  Proto.Request.Builder request(byte[] from) {
    Proto.Request.Builder request = Proto.Request.newBuilder()
                                        .addRanges(new KeyRange(from, stop).toProto())
                                        .setQuery(query)
                                        .setTimeFromMs(scan.getTimeRange().getMin())
                                        .setTimeToMs(scan.getTimeRange().getMax());
    families.keySet().forEach(family -> request.addFamilies(copyFrom(family)));
    return request;
  }

  private static Proto.Column.Builder column(byte[] family, byte[] qualifier) {
    return Proto.Column.newBuilder().setFamily(copyFrom(family)).setQualifier(copyFrom(qualifier));
  }

  private static void require(boolean understood) throws Failure {
    if (!understood) {
      throw Failure.noPath("an unusual scan");
    }
  }

  private static byte[] after(byte[] row) {
    return row.length == 0 ? row : Arrays.copyOf(row, row.length + 1);
  }

  private void narrow(byte[] from, byte[] to) {
    if (Bytes.compareTo(from, start) > 0) {
      start = from;
    }
    if (to.length > 0 && (stop.length == 0 || Bytes.compareTo(to, stop) < 0)) {
      stop = to;
    }
  }

  private void chooseCells(boolean dropsFirst) {
    for (Map.Entry<byte[], NavigableSet<byte[]>> family : scan.getFamilyMap().entrySet()) {
      List<byte[]> qualifiers = new ArrayList<>();
      if (family.getValue() != null) {
        qualifiers.addAll(family.getValue());
      }
      if (dropsFirst && families.isEmpty() && !qualifiers.isEmpty()) {
        qualifiers.remove(0);
      }
      families.put(family.getKey(), qualifiers);
      if (qualifiers.isEmpty()) {
        query.addCellsBuilder().setFamily(copyFrom(family.getKey()));
      }
      qualifiers.forEach(it -> query.addCells(column(family.getKey(), it)));
    }
    if (families.isEmpty()) {
      query.addCellsBuilder();
    }
  }

  private static boolean isList(Filter filter, FilterList.Operator operator) {
    return filter.getClass() == FilterList.class && ((FilterList) filter).getOperator() == operator;
  }

  private void addConditions(Filter filter, List<Integer> conditions) throws Failure {
    if (isList(filter, FilterList.Operator.MUST_PASS_ALL)) {
      for (Filter part : ((FilterList) filter).getFilters()) {
        addConditions(part, conditions);
      }
    } else if (isList(filter, FilterList.Operator.MUST_PASS_ONE)) {
      List<Integer> choices = new ArrayList<>();
      for (Filter part : ((FilterList) filter).getFilters()) {
        choices.add(valueCondition(part));
      }
      require(!choices.isEmpty());
      conditions.add(connect(Op.OR, choices));
    } else if (filter.getClass() == PrefixFilter.class) {
      byte[] prefix = ((PrefixFilter) filter).getPrefix();
      require(prefix != null && prefix.length > 0 && prefix[prefix.length - 1] != (byte) 0xFF);
      byte[] next = prefix.clone();
      next[next.length - 1]++;
      narrow(prefix, next);
    } else if (filter.getClass() == RowFilter.class) {
      RowFilter rows = (RowFilter) filter;
      conditions.add(compare(input(0), rows.getCompareOperator(), rows.getComparator()));
    } else {
      conditions.add(valueCondition(filter));
    }
  }

  private int valueCondition(Filter any) throws Failure {
    require(any.getClass() == SingleColumnValueFilter.class);
    SingleColumnValueFilter filter = (SingleColumnValueFilter) any;
    byte[] family = filter.getFamily();
    byte[] qualifier = filter.getQualifier();
    require(filter.getLatestVersionOnly() && family != null && qualifier != null
        && isScanned(family, qualifier));
    String name = Bytes.toHex(family) + ":" + Bytes.toHex(qualifier);
    if (!columns.contains(name)) {
      columns.add(name);
      query.addColumns(column(family, qualifier));
    }
    int value = input(columns.indexOf(name) + 1);
    int passes = compare(value, filter.getCompareOperator(), filter.getComparator());
    return filter.getFilterIfMissing() ? passes : test(Op.OR, passes, test(Op.IS_NULL, value));
  }

  private boolean isScanned(byte[] family, byte[] qualifier) {
    List<byte[]> qualifiers = families.get(family);
    return qualifiers == null
        ? families.isEmpty()
        : qualifiers.isEmpty() || qualifiers.stream().anyMatch(it -> Arrays.equals(it, qualifier));
  }

  private int compare(int value, CompareOperator operator, ByteArrayComparable comparator)
      throws Failure {
    require(comparator.getClass() == BinaryComparator.class && operator != CompareOperator.NO_OP);
    byte[] text = comparator.getValue();
    ByteBuffer packed = ByteBuffer.allocate(5 + text.length).order(ByteOrder.LITTLE_ENDIAN);
    packed.put(TEXT_TAG).putInt(text.length).put(text);
    int constant =
        add(Proto.Expression.newBuilder().setOp(Op.CONSTANT).setValues(copyFrom(packed.array())));
    switch (operator) {
      case LESS:
        return test(Op.LESS, value, constant);
      case LESS_OR_EQUAL:
        return test(Op.LESS_OR_EQUAL, value, constant);
      case GREATER:
        return test(Op.LESS, constant, value);
      case GREATER_OR_EQUAL:
        return test(Op.LESS_OR_EQUAL, constant, value);
      case EQUAL:
        return test(Op.EQUAL, value, constant);
      default:
        return test(Op.NOT, test(Op.EQUAL, value, constant));
    }
  }

  private int connect(Op op, List<Integer> parts) {
    return parts.size() == 1 ? parts.get(0) : test(op, parts.stream().mapToInt(it -> it).toArray());
  }

  private int input(int number) {
    return add(Proto.Expression.newBuilder().setOp(Op.INPUT).setInput(number));
  }

  private int test(Op op, int... arguments) {
    Proto.Expression.Builder expression =
        Proto.Expression.newBuilder().setOp(op).setType(Proto.Type.BOOLEAN);
    Arrays.stream(arguments).forEach(expression::addArguments);
    return add(expression);
  }

  private int add(Proto.Expression.Builder expression) {
    return query.addExpressions(expression).getExpressionsCount() - 1;
  }
}
