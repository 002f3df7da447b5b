#include "functions/advice.h"

#include "base/calendar.h"
#include "base/escape.h"
#include "base/value.h"
#include "functions/encodings.h"
#include "functions/of_plugins.h"

namespace harrow::functions {

bool LooksLikeText(std::string_view bytes) { return Escape(bytes, Whitespace::kKeep) == bytes; }

bool LooksLikeBigDecimal(std::string_view bytes) {
  if (bytes.size() <= 4 || bytes.size() > 20) return false;
  // Java writes the units in the fewest bytes.
  return LoadBig<uint32_t>(bytes.data()) <= Decimal::kMaxDigits &&
         (bytes.size() == 5 || bytes[4] != (bytes[5] < 0 ? -1 : 0));
}

std::string Advise(std::string_view function, std::string_view bytes, std::string_view column) {
  // A schema or a plugin knows the format better.
  if (IsOfPlugin(function) || function == "_protobuf_field" || function == "_avro_field") return "";
  if (LooksLikeText(bytes)) {
    if (ParseDouble(bytes) && function.starts_with("to_")) {
      return fmt::format("; it looks like decimal text, so try plain {}", column);
    }
    if (ParseDouble(bytes) && function == "_exact") {
      return fmt::format("; try CAST({} AS DOUBLE PRECISION)", column);
    }
    if (ParseTime(bytes)) return fmt::format("; try CAST({} AS TIMESTAMP)", column);
    if (bytes.starts_with('{') && function != "json_text") {
      return fmt::format("; try json_text({}, '$.field')", column);
    }
    const bool time = function == "_date" || function == "_time";
    return time ? fmt::format("; strptime({}, FORMAT) reads other forms", column) : "";
  }
  std::vector<std::string> calls;
  for (const Reading& it : ReadSample(std::array{std::string(bytes)}, {})) {
    if ("to_" + it.form == function || calls.size() == 2 || (!it.likely && !calls.empty())) {
      continue;
    }
    calls.push_back(it.descending ? fmt::format("to_{}(invert({}))", it.form, column)
                                  : fmt::format("to_{}({})", it.form, column));
  }
  return calls.empty() ? "" : fmt::format("; try {}", fmt::join(calls, " or "));
}

}  // namespace harrow::functions
