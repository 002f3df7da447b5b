package harrow.shim;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.RpcCallback;
import com.google.protobuf.RpcController;
import com.google.protobuf.Service;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.protobuf.generated.AggregateProtos.AggregateRequest;
import org.apache.hadoop.hbase.protobuf.generated.AggregateProtos.AggregateResponse;
import org.apache.hadoop.hbase.protobuf.generated.HBaseProtos;
import org.apache.hadoop.hbase.regionserver.RegionScanner;
import org.apache.hadoop.hbase.security.AccessDeniedException;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * HBase's AggregateService: natively where that gives the stock reply, and else by the stock code.
 */
final class Aggregates implements Service {
  private static final String PACKAGE = "org.apache.hadoop.hbase.client.coprocessor.";

  // In the order of harrow.pb.Tally.Interpreter.
  private static final List<String> INTERPRETERS =
      Arrays.asList(null, PACKAGE + "LongColumnInterpreter", PACKAGE + "DoubleColumnInterpreter",
          PACKAGE + "BigDecimalColumnInterpreter");
  private static final int LONG = 1;
  private static final int DOUBLE = 2;

  // Fields of a Tally.
  private static final int ROWS = 3;
  private static final int LAST_ROW = 4;
  private static final int MIN = 5;
  private static final int MAX = 6;
  private static final int SUM = 7;
  private static final int ROW_SUM = 8;
  private static final int ROW_SQUARES = 9;
  private static final int LEAST = 0; // Not a field.

  private final Runner runner;
  private final Service stock;

  private Aggregates(Runner runner) {
    this.runner = runner;
    stock = StockAggregates.start(runner.environment);
  }

  /** Throws a LinkageError if the server lacks hbase-endpoint. */
  static Service serve(Runner runner) {
    return new Aggregates(runner);
  }

  @Override
  public void callMethod(MethodDescriptor method, RpcController controller, Message request,
      RpcCallback<Message> done) {
    Message reply = null;
    try {
      reply = answer(method.getName(), (AggregateRequest) request);
    } catch (IOException e) {
      if (stockMayDo(e)) {
        runner.metrics.counter(Metric.STOCK_AGGREGATES).increment();
        stock.callMethod(method, controller, request, done);
        return;
      }
      Internals.failCall(controller, e instanceof Failure ? ((Failure) e).forStockClient("") : e);
    }
    runner.metrics.counter(Metric.NATIVE_AGGREGATES).increment();
    done.run(reply);
  }

  // It reads only the named columns, so it may be allowed where a whole family is not. It would
  // not notice that the caller has gone, that a block is damaged or that rows are still to come.
  private static boolean stockMayDo(IOException e) {
    if (e instanceof Failure) {
      int code = ((Failure) e).code;
      return code != Failure.UNAVAILABLE && code != Failure.CORRUPT && code != Failure.UNFINISHED;
    }
    return e instanceof AccessDeniedException;
  }

  private Message answer(String method, AggregateRequest request) throws IOException {
    boolean counts = method.equals("GetRowNum");
    int interpreter = counts ? 0 : INTERPRETERS.indexOf(request.getInterpreterClassName());
    Scan scan = Internals.parseScan(request.getScan());
    if (interpreter < 0 || (!counts && scan.numFamilies() != 1)) {
      throw Failure.noPath("an unusual request");
    }
    Fields tally = tally(new ScanPlan(scan, counts, runner.region.getRegionInfo()),
        new Fields().add(1, interpreter).add(2, method.equals("GetStd")));

    AggregateResponse.Builder reply = AggregateResponse.newBuilder();
    if (counts) {
      return reply.addFirstPart(raw(tally.number(ROWS, 0))).build();
    }
    if (tally.bytes(SUM).length == 0) {
      if (method.equals("GetMedian")) {
        throw Failure.noPath("releases differ on a median of nothing");
      }
      return reply.build();
    }
    for (int figure : figures(method, scan)) {
      reply.addFirstPart(
          encode(figure == LEAST ? least(interpreter) : read(tally.bytes(figure), interpreter)));
    }
    if (method.equals("GetAvg") || method.equals("GetStd")) {
      reply.setSecondPart(raw(tally.number(ROWS, 0) + emptyReads(scan, tally.bytes(LAST_ROW))));
    }
    return reply.build();
  }

  private Fields tally(ScanPlan plan, Fields start) throws IOException {
    Fields tally = start;
    long began = System.nanoTime();
    for (byte[] from = plan.start;;) {
      long spentMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
      Fields page = plan.request(from).add(14, tally).add(20, spentMs);
      Fields reply = runner.run(new Request(page, runner.region));
      tally = Fields.parse(reply.bytes(15));
      from = Fields.parse(reply.bytes(2)).bytes(2);
      if (Arrays.equals(from, plan.stop)) {
        return tally;
      }
    }
  }

  private static List<Integer> figures(String method, Scan scan) {
    switch (method) {
      case "GetMin":
        return Arrays.asList(MIN);
      case "GetMax":
        return Arrays.asList(MAX);
      case "GetStd":
        return Arrays.asList(ROW_SUM, ROW_SQUARES);
      case "GetMedian":
        // The stock weights are the same sum again or, with no second column, a "minimum".
        boolean weighted = scan.getFamilyMap().values().stream().anyMatch(
            qualifiers -> qualifiers != null && qualifiers.size() > 1);
        return Arrays.asList(ROW_SUM, weighted ? ROW_SUM : LEAST);
      default:
        return Arrays.asList(SUM);
    }
  }

  /**
   * The stock code counts its reads as rows. If anything is stored after the last row that it
   * returns, it makes one more; only HBase's scanner can tell.
   */
  private int emptyReads(Scan scan, byte[] lastRow) throws IOException {
    Internals.checkScan(runner.region, scan.withStartRow(lastRow).setCacheBlocks(false));
    try (RegionScanner scanner = runner.region.getScanner(scan)) {
      return scanner.next(new ArrayList<>()) ? 1 : 0;
    }
  }

  private static ByteString raw(long number) {
    return ByteString.copyFrom(Bytes.toBytes(number));
  }

  private static Number read(byte[] packed, int interpreter) {
    BigInteger figure = new BigInteger(packed);
    if (interpreter == LONG) {
      return figure.longValue();
    }
    return interpreter == DOUBLE ? Double.longBitsToDouble(figure.longValue())
                                 : new BigDecimal(figure, 2);
  }

  private static Number least(int interpreter) {
    if (interpreter == LONG) {
      return Long.MIN_VALUE;
    }
    return interpreter == DOUBLE ? Double.MIN_VALUE : BigDecimal.valueOf(Double.MIN_VALUE);
  }

  private static ByteString encode(Number number) {
    if (number instanceof Long) {
      return HBaseProtos.LongMsg.newBuilder().setLongMsg((Long) number).build().toByteString();
    }
    if (number instanceof Double) {
      return HBaseProtos.DoubleMsg.newBuilder()
          .setDoubleMsg((Double) number)
          .build()
          .toByteString();
    }
    ByteString bytes = ByteString.copyFrom(Bytes.toBytes((BigDecimal) number));
    return HBaseProtos.BigDecimalMsg.newBuilder().setBigdecimalMsg(bytes).build().toByteString();
  }

  @Override
  public ServiceDescriptor getDescriptorForType() {
    return stock.getDescriptorForType();
  }

  @Override
  public Message getRequestPrototype(MethodDescriptor method) {
    return stock.getRequestPrototype(method);
  }

  @Override
  public Message getResponsePrototype(MethodDescriptor method) {
    return stock.getResponsePrototype(method);
  }
}
