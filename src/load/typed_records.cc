#include "load/typed_records.h"

#include <absl/strings/str_replace.h>
#include <fcntl.h>

#include "base/escape.h"
#include "column/result.h"
#include "full/lessons.h"
#include "full/module.h"
#include "load/column_type.h"

namespace harrow::load {
namespace {

constexpr size_t kReaderBytes = 512 << 20;

std::string TypeNameOf(const full::Shape& shape) {
  static const std::map<Type, std::string> kNames = {{Type::kBoolean, "text"},
                                                     {Type::kReal, "float"},
                                                     {Type::kDate, "date"},
                                                     {Type::kClock, "timestamp"},
                                                     {Type::kInstant, "timestamptz"}};
  if (shape.type == Type::kText) return shape.binary ? "bytes" : "text";
  if (shape.type != Type::kExact) return kNames.at(shape.type);
  return shape.scale == 0 ? "integer" : fmt::format("decimal({},{})", shape.precision, shape.scale);
}

full::ArrowRows RowsOf(ArrowArrayStream* stream) {
  const auto check = [=](int status) {
    if (status == 0) return;
    const char* problem = stream->get_last_error(stream);
    Fail(Code::kIo, "{}", Escape(problem != nullptr ? problem : "the stream has failed"));
  };
  return {[=](ArrowSchema* schema) { check(stream->get_schema(stream, schema)); },
          [=](ArrowArray* batch) { check(stream->get_next(stream, batch)); }};
}

}  // namespace

// DuckDB knows a file only by a path that would mean nothing to the user.
template <class Work>
auto TypedRecords::Naming(Work work) const {
  try {
    return work();
  } catch (const Error& error) {
    std::string problem = error.what();
    if (bytes_) absl::StrReplaceAll({{bytes_->ReopeningPath(), file_->name()}}, &problem);
    Fail(error.code(), "{}: {}", file_->name(), problem);
  }
}

TypedRecords::TypedRecords(std::unique_ptr<TextFile> file, const InputFile& options)
    : Records(std::move(file), options) {
  const char* format = options.stream != nullptr ? "Arrow" : "Parquet";
  if (!options.columns.empty()) {
    file_->Refuse(fmt::format("{} names its own columns, so --columns is not for it", format));
  }
  engine_ = full::StartEngine(fmt::format("{} is {}, which cannot be read", file_->name(), format));
  // Its values are as they were written: none is a formula, a mark for NULL or a total.
  options_.escaped = true;
  options_.raw_formulas = true;
  rows_ = Naming([&] {
    return options.stream != nullptr
               ? engine_->ReadArrow(RowsOf(options.stream), kReaderBytes)
               : engine_->ReadParquet(bytes_.emplace(Seekable()).ReopeningPath(), kReaderBytes);
  });
  for (const std::string& label : rows_->labels()) AddColumn(label);
  for (const full::Shape& shape : rows_->shapes()) lanes_.emplace_back(shape);
  texts_.resize(lanes_.size());
}

// Parquet is read from its end, so a pipe or a gzipped file is copied first.
File TypedRecords::Seekable() {
  if (options_.path != "-" && file_->IsStoredPlainly()) return File::Open(options_.path, O_RDONLY);
  File copy = File::Temporary();
  do {
    copy.Write(file_->ahead());
    file_->Skip(file_->ahead().size());
  } while (file_->Extend());
  return copy;
}

std::map<std::string, pb::Schema::Field> TypedRecords::Types() const {
  std::map<std::string, pb::Schema::Field> types;
  for (size_t i = 0; i < lanes_.size(); ++i) {
    types[columns()[i]] = TypeNamed(TypeNameOf(lanes_[i].shape));
  }
  return types;
}

bool TypedRecords::Read(Fields& fields) {
  if (next_ == count_) {
    next_ = 0;
    count_ = Naming([&] { return rows_->Read(lanes_); });
    if (count_ == 0) return false;
  }
  file_->CountRow();
  fields.assign(lanes_.size(), {});
  for (size_t i = 0; i < lanes_.size(); ++i) {
    if (!lanes_[i].valid[next_]) continue;
    texts_[i] =
        ValueToText(View(ShownValue(lanes_[i].shape.type, full::ValueAt(lanes_[i], next_))));
    fields[i] = texts_[i];
  }
  ++next_;
  return true;
}

}  // namespace harrow::load
