package harrow.shim;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.RegionTooBusyException;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.MiniBatchOperationInProgress;
import org.apache.hadoop.hbase.util.Pair;

/**
 * Sees every write to a table that has an index, and fails one that it cannot index.
 *
 * <p>Anything but an IOException from these hooks would abort the region server.
 */
final class WriteObserver implements RegionObserver {
  private final HarrowService service;
  private final List<Index> indexes;

  WriteObserver(HarrowService service, List<Index> indexes) {
    this.service = service;
    this.indexes = indexes;
  }

  @Override
  public void preBatchMutate(ObserverContext<RegionCoprocessorEnvironment> context,
      MiniBatchOperationInProgress<Mutation> batch) throws IOException {
    try {
      Runner runner = service.endpoint().runner;
      List<Mutation> mutations = new ArrayList<>();
      for (int i = 0; i < batch.size(); i++) {
        if (Internals.isPending(batch, i)) {
          mutations.add(batch.getOperation(i));
          Mutation[] added = batch.getOperationsFromCoprocessors(i);
          Collections.addAll(mutations, added == null ? new Mutation[0] : added);
        }
      }
      for (Index index : indexes) {
        new IndexWriter(runner, index).writeFor(mutations);
      }
    } catch (Failure e) {
      // Any other exception that is worth a retry makes the client look the region up again.
      throw e.code == Failure.UNAVAILABLE ? new RegionTooBusyException("Harrow: " + e.getMessage())
                                          : e.forStockClient("Harrow: ");
    } catch (RuntimeException | LinkageError e) {
      throw new DoNotRetryIOException("Harrow cannot process the write", e);
    }
  }

  @Override
  public List<Pair<Cell, Cell>> postIncrementBeforeWAL(
      ObserverContext<RegionCoprocessorEnvironment> context, Mutation mutation,
      List<Pair<Cell, Cell>> changes) throws IOException {
    return noteResults(mutation, changes);
  }

  @Override
  public List<Pair<Cell, Cell>> postAppendBeforeWAL(
      ObserverContext<RegionCoprocessorEnvironment> context, Mutation mutation,
      List<Pair<Cell, Cell>> changes) throws IOException {
    return noteResults(mutation, changes);
  }

  private List<Pair<Cell, Cell>> noteResults(Mutation mutation, List<Pair<Cell, Cell>> changes)
      throws IOException {
    try {
      indexes.forEach(index -> IndexWriter.noteResults(index, mutation, changes));
      return changes;
    } catch (RuntimeException | LinkageError e) {
      throw new DoNotRetryIOException("Harrow cannot process the write", e);
    }
  }

  @Override
  public void preBulkLoadHFile(ObserverContext<RegionCoprocessorEnvironment> context,
      List<Pair<byte[], String>> files) throws IOException {
    for (Index index : indexes) {
      if (files.stream().anyMatch(file -> Arrays.equals(file.getFirst(), index.family))) {
        throw new DoNotRetryIOException("Harrow: a bulk load would bypass the index on "
            + index.column() + "; run `harrow index drop`, load, then run `harrow index create`");
      }
    }
  }
}
