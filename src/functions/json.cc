// One field of a JSON value. Numbers keep their digits, so they stay exact.
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <charconv>

#include "base/escape.h"
#include "functions/each.h"

namespace harrow::functions {
namespace {

// A field's name, or a position in an array.
using JsonStep = std::variant<std::string, size_t>;

// $.a."b.c"[0], or else the plain name of one field.
std::vector<JsonStep> ParseJsonPath(Text path) {
  if (!path.starts_with('$')) return {std::string(path)};
  std::vector<JsonStep> steps;
  for (Text rest = path.substr(1); !rest.empty();) {
    size_t size = 0;
    if (rest.starts_with(".\"")) {
      size = rest.find('"', 2) + 1;
      steps.emplace_back(std::string(rest.substr(2, size - 3)));
    } else if (rest.starts_with('.')) {
      const Text name = rest.substr(1, rest.find_first_of(".[", 1) - 1);
      size = name.empty() || name == "*" ? 0 : name.size() + 1;
      steps.emplace_back(std::string(name));
    } else if (size_t index = 0; rest.starts_with('[')) {
      const auto [end, error] = std::from_chars(rest.data() + 1, rest.end(), index);
      if (error == std::errc() && end != rest.end() && *end == ']') size = end + 1 - rest.data();
      steps.emplace_back(index);
    }
    if (size == 0) Fail(Code::kInvalid, "{} is not a JSON path such as $.a.b[0]", Quote(path));
    rest.remove_prefix(size);
  }
  return steps;
}

// Is told of a document's items by RapidJSON, and keeps the first that lies at the path.
class JsonSeeker : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonSeeker> {
 public:
  JsonSeeker(Text json, const std::vector<JsonStep>& path, Arena& text)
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
  const std::vector<JsonStep>& path_;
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
  std::vector<JsonStep> steps = {};

  Maybe<Text> operator()(Call& call, Text json, Text wanted) {
    thread_local rapidjson::Reader reader;
    if (wanted != path) steps = ParseJsonPath(path = wanted);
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
