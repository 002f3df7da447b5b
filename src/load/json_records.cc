#include "load/json_records.h"

#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include "base/escape.h"

namespace harrow::load {

// Is told of a line's items by RapidJSON.
class JsonRecords::Reader : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Reader> {
 public:
  explicit Reader(JsonRecords& records)
      : records_(records), in_(records.line_.data(), records.line_.size()) {}

  void Run() {
    const rapidjson::ParseResult result =
        rapidjson::Reader().Parse<rapidjson::kParseNumbersAsStringsFlag>(in_, *this);
    if (result.IsError() || in_.Tell() != records_.line_.size()) {
      records_.file_->Refuse(fmt::format(
          "each line must be one JSON object, but this one fails at byte {}. {}", in_.Tell() + 1,
          result.IsError() ? rapidjson::GetParseError_En(result.Code()) : "It is a zero."));
    }
  }

  bool Null() {
    if (depth_ == 1) value_->reset();
    return true;
  }
  bool Bool(bool value) { return Scalar(value ? "true" : "false"); }
  bool String(const char* text, size_t size, bool) { return Scalar({text, size}); }
  bool StartObject() { return Open(); }
  bool StartArray() { return Open(); }
  bool EndObject(size_t) { return Close(); }
  bool EndArray(size_t) { return Close(); }

  bool Key(const char* name, size_t size, bool) {
    if (depth_ == 1) value_ = &records_.ValueOf({name, size});
    return true;
  }

 private:
  bool Scalar(std::string_view text) {
    if (depth_ == 1) *value_ = text;
    return true;
  }

  bool Open() {
    constexpr size_t kMaxDepth = 200;
    if (++depth_ == 2) start_ = in_.Tell() - 1;
    if (depth_ > kMaxDepth) {
      records_.file_->Refuse(fmt::format("the limit is {} levels of nesting", kMaxDepth));
    }
    return true;
  }

  bool Close() {
    if (--depth_ == 1) value_->emplace(records_.line_, start_, in_.Tell() - start_);
    return true;
  }

  JsonRecords& records_;
  rapidjson::MemoryStream in_;
  std::optional<std::string>* value_ = nullptr;
  size_t depth_ = 0;
  size_t start_ = 0;
};

JsonRecords::JsonRecords(std::unique_ptr<TextFile> file, const InputFile& options)
    : Records(std::move(file), options) {
  first_waits_ = ReadObject();
}

std::optional<std::string>& JsonRecords::ValueOf(std::string_view key) {
  auto found = positions_.find(key);
  if (found == positions_.end()) {
    if (key.empty()) file_->Refuse("a key is empty");
    AddColumn(key);
    found = positions_.emplace(key, values_.size()).first;
    values_.emplace_back();
    given_.push_back(false);
  }
  if (given_[found->second]) file_->Refuse(fmt::format("it has the key {} twice", Quote(key)));
  given_[found->second] = true;
  return values_[found->second];
}

bool JsonRecords::ReadObject() {
  do {
    if (!file_->BeginRecord()) return false;
    line_.clear();
    file_->TakeUntil('\n', line_);
  } while (Trimmed(line_).empty());
  file_->CheckRecord(line_);
  if (!Trimmed(line_).starts_with('{')) file_->Refuse("each line must be one JSON object");
  values_.assign(values_.size(), std::nullopt);
  given_.assign(given_.size(), false);
  Reader(*this).Run();
  return true;
}

bool JsonRecords::Read(Fields& fields) {
  if (!std::exchange(first_waits_, false) && !ReadObject()) return false;
  fields.clear();
  for (const std::optional<std::string>& value : values_) {
    const bool null = !value || (value->empty() && !options_.escaped);
    fields.push_back(null ? std::string_view() : *value);
  }
  return true;
}

}  // namespace harrow::load
