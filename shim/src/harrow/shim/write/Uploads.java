package harrow.shim.write;

import harrow.shim.Failure;
import harrow.shim.Runner;
import harrow.shim.proto.Proto;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The uploads of one region. One that its client has given up is removed after a while. */
public final class Uploads implements AutoCloseable {
  private static final int MAX_UPLOADS = 16;
  private static final SecureRandom IDS = new SecureRandom();

  private final Runner runner;
  private final Semaphore places = new Semaphore(MAX_UPLOADS);
  /** Those between two calls, by an id that only their client knows. To take one is to own it. */
  private final Map<Long, Upload> waiting = new ConcurrentHashMap<>();
  private final Map<Long, Future<?>> expiries = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public Uploads(Runner runner) {
    this.runner = runner;
  }

  /** If so, an index may have entries whose cells are still to come. */
  public boolean anyRunning() {
    return places.availablePermits() < MAX_UPLOADS;
  }

  public Proto.Uploaded serve(Proto.Uploading call) throws IOException {
    Upload upload = call.hasId() ? take(call.getId()) : begin(call);
    if (upload == null) {
      throw new Failure(Failure.UNAVAILABLE, "the region has reopened, or given up the upload");
    }
    Proto.Uploaded.Builder answer = Proto.Uploaded.newBuilder().setTimeMs(upload.timeMs);
    try {
      upload.add(call.getRows());
      if (call.getLast()) {
        upload.load();
      } else {
        answer.setId(keep(upload));
      }
    } finally {
      if (!answer.hasId()) {
        end(upload);
      }
    }
    return answer.build();
  }

  private Upload begin(Proto.Uploading call) throws IOException {
    Upload upload = new Upload(runner, call);
    if (!places.tryAcquire()) {
      throw new Failure(Failure.BUSY, "the region has its limit of " + MAX_UPLOADS + " loads");
    }
    return upload;
  }

  private long keep(Upload upload) {
    long id = IDS.nextLong();
    waiting.put(id, upload);
    try {
      expiries.put(id,
          runner.engine.keeping.schedule(
              () -> end(take(id)), runner.settings.uploadTimeoutMs, TimeUnit.MILLISECONDS));
    } catch (RejectedExecutionException e) {
      closed = true;
    }
    if (closed) {
      end(take(id));
    }
    return id;
  }

  private Upload take(long id) {
    Future<?> expiry = expiries.remove(id);
    if (expiry != null) {
      expiry.cancel(false);
    }
    return waiting.remove(id);
  }

  private void end(Upload upload) {
    if (upload != null) {
      upload.close();
      places.release();
    }
  }

  @Override
  public void close() {
    closed = true;
    waiting.keySet().forEach(id -> end(take(id)));
  }
}
