#include "duckdb/parquet.h"

#include <duckdb/function/table/arrow.hpp>
#include <duckdb/main/query_result_stream.hpp>
#include <duckdb/parser/parsed_data/copy_info.hpp>

#include "duckdb/result_table.h"

namespace harrow::duck {
namespace {

struct ArrowSource : db::ArrowScanFactory {
  explicit ArrowSource(full::ArrowRows given) : rows(std::move(given)) {}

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

  full::ArrowRows rows;
  std::exception_ptr failure;
};

void ReadFrom(const db::shared_ptr<ArrowSource>& source, db::QueryNode& select) {
  select.Cast<db::SelectNode>().from_table->Cast<db::TableFunctionRef>().bind_info = source;
}

class StreamedChunks : public Chunks {
 public:
  // With a source, the query is one of arrow_scan_dumb().
  StreamedChunks(db::DuckDB& database, const std::string& query,
                 db::shared_ptr<ArrowSource> source = {})
      : source_(std::move(source)), connection_(database) {
    auto statements = connection_.ExtractStatements(query);
    if (source_) ReadFrom(source_, *statements[0]->Cast<db::SelectStatement>().node);
    db::unique_ptr<db::QueryResult> result = connection_.Submit(std::move(statements[0]));
    ThrowIfSourceFailed();
    result->ThrowIfError();
    stream_.emplace(std::move(result));
  }

  const db::ResultStreamBase& stream() const { return stream_.value(); }

  db::unique_ptr<db::DataChunk> Next() override {
    db::unique_ptr<db::DataChunk> chunk = stream_->IsOpen() ? stream_->Fetch() : nullptr;
    if (stream_->HasError()) ThrowIfSourceFailed();
    if (stream_->HasError()) stream_->GetErrorObject().Throw();
    return chunk;
  }

  void Rewind() override { throw std::logic_error("a stream is read once"); }

 private:
  void ThrowIfSourceFailed() const {
    if (source_ && source_->failure) std::rethrow_exception(source_->failure);
  }

  db::shared_ptr<ArrowSource> source_;
  db::Connection connection_;
  std::optional<db::QueryResultStream<>> stream_;
};

std::unique_ptr<full::LaneTable> TableFrom(std::unique_ptr<StreamedChunks> chunks) {
  std::vector<std::string> labels;
  for (const db::Identifier& name : chunks->stream().GetNames()) labels.push_back(NameOf(name));
  const db::vector<db::LogicalType> types = chunks->stream().GetTypes();
  return TableOf(std::move(labels), types, std::move(chunks));
}

}  // namespace

void WriteParquet(db::DuckDB& database, const full::ArrowRows& rows, const std::string& path) {
  db::Connection connection(database);
  auto statements = connection.ExtractStatements(
      fmt::format("COPY (FROM arrow_scan_dumb()) TO {} (FORMAT parquet, USE_TMP_FILE false)",
                  db::Value(path).ToSQLString()));
  const auto source = db::make_shared_ptr<ArrowSource>(rows);
  ReadFrom(source, *statements[0]->Cast<db::CopyStatement>().info->select_statement);
  const db::unique_ptr<db::QueryResult> result = connection.Query(std::move(statements[0]));
  if (source->failure) std::rethrow_exception(source->failure);
  result->ThrowIfError();
}

std::unique_ptr<full::LaneTable> ReadParquet(db::DuckDB& database, const std::string& path) {
  return TableFrom(std::make_unique<StreamedChunks>(
      database, fmt::format("FROM read_parquet({})", db::Value(path).ToSQLString())));
}

std::unique_ptr<full::LaneTable> ReadArrow(db::DuckDB& database, full::ArrowRows rows) {
  return TableFrom(std::make_unique<StreamedChunks>(
      database, "FROM arrow_scan_dumb()", db::make_shared_ptr<ArrowSource>(std::move(rows))));
}

}  // namespace harrow::duck
