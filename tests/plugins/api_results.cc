// api_results --store DIR | --hbase WHERE  TABLE
// Reads results by columns. The table has the rows of test_typed_results.py.
#include <harrow/client.h>

#include <cstring>
#include <iostream>
#include <thread>

namespace {

void Check(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error("it does not hold that " + what);
}

template <class T>
T At(const ArrowArray& batch, int column, int64_t row) {
  return static_cast<const T*>(batch.children[column]->buffers[1])[row];
}

harrow::Client Connect(char** argv) {
  return argv[1] == std::string("--store") ? harrow::Client::Store(argv[2])
                                           : harrow::Client::HBase(argv[2]);
}

void ReadBatches(harrow::Client& client, const std::string& table) {
  using Type = harrow::ResultColumn::Type;
  const uint64_t calls = client.calls();
  client.Execute("SELECT id FROM " + table);
  Check(client.calls() == calls, "a result that is not read makes no call");

  harrow::QueryResult result =
      client.Execute("SELECT id, price, day, word FROM " + table + " WHERE id >= ?", {10});
  const auto& schema = result.schema();
  Check(schema.size() == 4 && schema[0].type == Type::kInteger && schema[1].name == "price" &&
            schema[1].type == Type::kDecimal && schema[1].scale == 3 &&
            schema[2].type == Type::kDate && schema[3].type == Type::kText,
        "the schema has the saved types");
  int64_t rows = 0;
  int batches = 0;
  for (ArrowArray batch; result.Next(&batch); batch.release(&batch), ++batches) {
    for (int64_t row = 0; row < batch.length; ++row) {
      Check(At<int64_t>(batch, 0, row) == 10 + rows++, "the rows are in order");
    }
  }
  Check(rows == 69'990 && batches > 1, "all rows come, in several batches");
  Check(result.progress().rows == 70'000 && result.progress().share > 0.999, "it has read all");
  Check(result.Summary().rows_read == 70'000, "the summary counts them");
}

void ReadStream(char** argv, const std::string& table) {
  ArrowArrayStream stream;
  Connect(argv)
      .Execute("SELECT word, count(*) n FROM " + table + " GROUP BY 1")
      .ExportStream(&stream);
  ArrowSchema schema;
  Check(stream.get_schema(&stream, &schema) == 0, "a stream outlives its client");
  Check(std::string(schema.format) + schema.children[0]->format + schema.children[1]->format ==
                "+sul" &&
            schema.children[1]->name == std::string("n"),
        "the schema is a struct of text and an integer");
  schema.release(&schema);
  ArrowArray batch;
  ArrowArray end;
  Check(stream.get_next(&stream, &batch) == 0 && stream.get_next(&stream, &end) == 0 &&
            end.release == nullptr,
        "the groups are one batch");
  stream.release(&stream);
  ArrowArray counts = *batch.children[1];
  batch.children[1]->release = nullptr;
  Check(batch.length == 3 && batch.children[0]->null_count == 1, "NULL is a group");
  batch.release(&batch);
  Check(static_cast<const int64_t*>(counts.buffers[1])[0] == 23'334, "a child outlives its parent");
  counts.release(&counts);

  Connect(argv).Execute("SELECT word + 1 FROM " + table).ExportStream(&stream);
  Check(stream.get_next(&stream, &batch) != 0 && stream.get_next(&stream, &end) != 0 &&
            std::strstr(stream.get_last_error(&stream), "is not a number") != nullptr,
        "a failure stays one, with its message");
  stream.release(&stream);
}

void Cancel(harrow::Client& client, const std::string& table) {
  client.SetReadSettings({.page_rows = 10});
  harrow::QueryResult result = client.Execute("SELECT sum(id) FROM " + table);
  const std::jthread canceller([&] {
    while (result.progress().rows == 0) std::this_thread::yield();
    result.Cancel();
  });
  try {
    result.schema();
    Check(false, "a cancelled query fails");
  } catch (const harrow::Error& error) {
    Check(error.code() == harrow::Code::kTimeout && result.progress().rows < 70'000,
          "it stops early");
  }
  Check(client.Query("SELECT id FROM " + table + " LIMIT 1").rows.size() == 1,
        "the client goes on");
}

void Observe(harrow::Client& client, const std::string& table) {
  client.SetObserver(
      {.confirm = [](const std::string& action) { throw std::runtime_error(action); }});
  try {
    client.Query("DELETE FROM " + table);
    Check(false, "the observer is asked");
  } catch (const std::runtime_error& refusal) {
    Check(std::string(refusal.what()).starts_with("delete from"), "it is told what would go");
  }
  const harrow::Answer dry =
      client.Query("DELETE FROM " + table + " WHERE id < 5", {}, {.dry_run = true});
  Check(dry.rows.at(0).at(0).integer() == 5, "a dry run counts, and all rows are still there");
}

}  // namespace

int main(int, char** argv) try {
  harrow::Client client = Connect(argv);
  ReadBatches(client, argv[3]);
  ReadStream(argv, argv[3]);
  Observe(client, argv[3]);
  Cancel(client, argv[3]);
  std::cout << "all held\n";
  return 0;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return 1;
}
