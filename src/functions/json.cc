// One field of a JSON value. Numbers keep their digits, so they stay exact.
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include "functions/each.h"
#include "functions/field_path.h"

namespace harrow::functions {
namespace {

// Is told of a document's items by RapidJSON, and keeps the first that lies at the path.
class JsonSeeker : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonSeeker> {
 public:
  JsonSeeker(Text json, const std::vector<FieldStep>& path, Arena& text)
      : json_(json), path_(path), text_(text), in_(json.data(), json.size()) {}

  // Returns whether the text is JSON.
  bool Read(rapidjson::Reader& reader) {
    return !reader.Parse<rapidjson::kParseNumbersAsStringsFlag>(in_, *this).IsError() &&
           in_.Tell() == json_.size();
  }

  const Maybe<Text>& found() const { return found_; }

  bool Null() { return Scalar({}); }
  bool Bool(bool value) { return Scalar(value ? "true" : "false"); }
  bool String(const char* text, size_t size, bool) { return Scalar(Text(text, size)); }
  bool StartObject() { return Open(false); }
  bool StartArray() { return Open(true); }
  bool EndObject(size_t) { return Close(); }
  bool EndArray(size_t) { return Close(); }

  bool Key(const char* name, size_t size, bool) {
    if (depth_ == entered_ && depth_ <= path_.size()) {
      const auto* wanted = std::get_if<std::string>(&path_[depth_ - 1]);
      key_matches_ = wanted != nullptr && *wanted == Text(name, size);
    }
    return true;
  }

 private:
  // Whether the item that starts here is on the path.
  bool OnPath() {
    if (done_ || depth_ != entered_ || depth_ > path_.size()) return false;
    if (depth_ == 0) return true;
    const auto* wanted = std::get_if<size_t>(&path_[depth_ - 1]);
    return in_array_ ? wanted != nullptr && *wanted == index_++ : key_matches_;
  }

  bool Scalar(Maybe<Text> value) {
    if (!OnPath()) return true;
    if (value && depth_ == path_.size()) found_ = text_.Copy(*value);
    done_ = true;
    return true;
  }

  bool Open(bool array) {
    constexpr size_t kMaxDepth = 200;
    if (OnPath()) {
      ++entered_;
      in_array_ = array;
      index_ = 0;
      start_ = in_.Tell() - 1;
    }
    return ++depth_ <= kMaxDepth;
  }

  bool Close() {
    if (!done_ && depth_ == entered_) {
      if (depth_ > path_.size()) found_ = json_.substr(start_, in_.Tell() - start_);
      done_ = true;
    }
    --depth_;
    return true;
  }

  Text json_;
  const std::vector<FieldStep>& path_;
  Arena& text_;
  rapidjson::MemoryStream in_;
  Maybe<Text> found_;
  bool done_ = false;
  size_t depth_ = 0;
  size_t entered_ = 0;  // How many of the open containers are on the path.
  // Of the innermost of those.
  size_t start_ = 0;
  bool in_array_ = false;
  size_t index_ = 0;
  bool key_matches_ = false;
};

struct JsonField {
  std::string path = "$";
  std::vector<FieldStep> steps = {};

  Maybe<Text> operator()(Call& call, Text json, Text wanted) {
    thread_local rapidjson::Reader reader;
    if (wanted != path) steps = ParseFieldPath(path = wanted);
    if (json.empty()) return {};
    JsonSeeker seeker(json, steps, call.text);
    return seeker.Read(reader) ? seeker.found() : call.Bad("is not JSON of up to 200 levels");
  }
};

}  // namespace

std::vector<Function> JsonFunctions() {
  return {{"json_text", {kText, kText}, kText, Each(JsonField())}};
}

}  // namespace harrow::functions
