#include "duckdb/parquet.h"

#include <duckdb/function/table/arrow.hpp>
#include <duckdb/main/query_result_stream.hpp>
#include <duckdb/parser/parsed_data/copy_info.hpp>

#include "duckdb/result_table.h"

namespace harrow::duck {
namespace {

struct ArrowSource : db::ArrowScanFactory {
  explicit ArrowSource(const full::ArrowRows& given) : rows(given) {}

  static ArrowSource& Of(ArrowArrayStream* stream) {
    return *static_cast<ArrowSource*>(stream->private_data);
  }

  void GetSchema(ArrowSchema& schema) override { rows.schema(&schema); }

  db::unique_ptr<db::ArrowArrayStreamWrapper> ProduceStream(db::ArrowStreamParameters&) override {
    auto wrapper = db::make_uniq<db::ArrowArrayStreamWrapper>();
    ArrowArrayStream& stream = wrapper->arrow_array_stream;
    stream.private_data = this;
    stream.get_schema = [](ArrowArrayStream* self, ArrowSchema* schema) {
      Of(self).GetSchema(*schema);
      return 0;
    };
    stream.get_next = [](ArrowArrayStream* self, ArrowArray* batch) {
      try {
        *batch = {};
        if (!Of(self).failure) Of(self).rows.next(batch);
      } catch (...) {
        Of(self).failure = std::current_exception();
      }
      return Of(self).failure ? EIO : 0;
    };
    stream.get_last_error = [](ArrowArrayStream*) { return "the query has failed"; };
    stream.release = [](ArrowArrayStream* self) { self->release = nullptr; };
    return wrapper;
  }

  const full::ArrowRows& rows;
  std::exception_ptr failure;
};

class StreamedChunks : public Chunks {
 public:
  StreamedChunks(db::DuckDB& database, const std::string& query) : connection_(database) {
    db::unique_ptr<db::QueryResult> result = connection_.Submit(query);
    result->ThrowIfError();
    stream_.emplace(std::move(result));
  }

  const db::ResultStreamBase& stream() const { return stream_.value(); }

  db::unique_ptr<db::DataChunk> Next() override {
    db::unique_ptr<db::DataChunk> chunk = stream_->IsOpen() ? stream_->Fetch() : nullptr;
    if (stream_->HasError()) stream_->GetErrorObject().Throw();
    return chunk;
  }

  void Rewind() override { throw std::logic_error("a Parquet file is read once"); }

 private:
  db::Connection connection_;
  std::optional<db::QueryResultStream<>> stream_;
};

}  // namespace

void WriteParquet(db::DuckDB& database, const full::ArrowRows& rows, const std::string& path) {
  db::Connection connection(database);
  auto statements = connection.ExtractStatements(
      fmt::format("COPY (FROM arrow_scan_dumb()) TO {} (FORMAT parquet, USE_TMP_FILE false)",
                  db::Value(path).ToSQLString()));
  const auto source = db::make_shared_ptr<ArrowSource>(rows);
  auto& select =
      statements[0]->Cast<db::CopyStatement>().info->select_statement->Cast<db::SelectNode>();
  select.from_table->Cast<db::TableFunctionRef>().bind_info = source;
  const db::unique_ptr<db::QueryResult> result = connection.Query(std::move(statements[0]));
  if (source->failure) std::rethrow_exception(source->failure);
  result->ThrowIfError();
}

std::unique_ptr<full::LaneTable> ReadParquet(db::DuckDB& database, const std::string& path) {
  auto chunks = std::make_unique<StreamedChunks>(
      database, fmt::format("FROM read_parquet({})", db::Value(path).ToSQLString()));
  std::vector<std::string> labels;
  for (const db::Identifier& name : chunks->stream().GetNames()) labels.push_back(NameOf(name));
  const db::vector<db::LogicalType> types = chunks->stream().GetTypes();
  return TableOf(std::move(labels), types, std::move(chunks));
}

}  // namespace harrow::duck
