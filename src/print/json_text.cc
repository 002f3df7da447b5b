#include "print/json_text.h"

#include <absl/strings/str_replace.h>

#include "base/escape.h"

namespace harrow::print {

std::string JsonString(std::string_view bytes) {
  return '"' +
         absl::StrReplaceAll(
             Escape(bytes, Whitespace::kKeep),
             {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}, {"\r", "\\r"}, {"\t", "\\t"}}) +
         '"';
}

// JSON has no numbers for NaN and the infinities.
std::string JsonItem(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return JsonString(*text);
  const auto* real = std::get_if<double>(&value);
  return real != nullptr && !std::isfinite(*real) ? JsonString(ValueToText(*real))
                                                  : ValueToText(View(value), "null");
}

std::string JsonList(std::span<const std::string_view> texts) {
  std::string json = "[";
  for (const std::string_view text : texts) {
    (json += json.size() > 1 ? "," : "") += JsonString(text);
  }
  return json + "]";
}

}  // namespace harrow::print
