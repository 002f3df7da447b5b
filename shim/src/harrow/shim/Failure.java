package harrow.shim;

import java.io.IOException;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.RegionTooBusyException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;

/** An error that reaches the client with one of the codes of src/base/error.h. */
final class Failure extends IOException {
  private static final long serialVersionUID = 1;

  static final int INVALID = 1;
  static final int CORRUPT = 5;
  static final int DENIED = 7;
  static final int UNAVAILABLE = 9;
  static final int BUSY = 10;
  static final int NO_PATH = 11;
  static final int PAUSED = 12;
  static final int PLUGIN = 13;
  static final int REPLACED = 14;
  static final int UNFINISHED = 15;

  final int code;

  Failure(int code, String message) {
    super(message);
    this.code = code;
  }

  /** Sends the client to an ordinary scan. */
  static Failure noPath(String reason) {
    return new Failure(NO_PATH, reason);
  }

  static Failure malformed() {
    return new Failure(INVALID, "the request is malformed");
  }

  static void throwIfIn(Fields reply) throws Failure {
    Fields error = Fields.parse(reply.bytes(1));
    if (error.number(1, 0) != 0) {
      throw new Failure((int) error.number(1, 0), error.text(2));
    }
  }

  /** HBase's client puts the real cause last, after a count of its attempts. */
  static Throwable rootOf(Throwable failure) {
    Throwable root = failure instanceof RetriesExhaustedWithDetailsException
        ? ((RetriesExhaustedWithDetailsException) failure).getCause(0)
        : failure;
    while (root.getCause() != null && !(root instanceof DoNotRetryIOException)) {
      root = root.getCause();
    }
    return root;
  }

  static String gist(Throwable failure) {
    return rootOf(failure).toString().split("\n", 2)[0];
  }

  /** A stock client retries any exception but a DoNotRetryIOException. */
  IOException forStockClient(String prefix) {
    String message = prefix + getMessage();
    if (code == BUSY) {
      return new RegionTooBusyException(message);
    }
    return code == UNAVAILABLE ? new IOException(message) : new DoNotRetryIOException(message);
  }

  /** Every kind of reply has its error in field 1. */
  Fields toReply() {
    return new Fields().add(1, new Fields().add(1, code).add(2, String.valueOf(getMessage())));
  }
}
