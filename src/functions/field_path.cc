#include "functions/field_path.h"

#include <charconv>

#include "base/error.h"
#include "base/escape.h"

namespace harrow::functions {

std::vector<FieldStep> ParseFieldPath(std::string_view path) {
  if (!path.starts_with('$')) return {std::string(path)};
  std::vector<FieldStep> steps;
  for (std::string_view rest = path.substr(1); !rest.empty();) {
    size_t size = 0;
    if (rest.starts_with(".\"")) {
      size = rest.find('"', 2) + 1;
      steps.emplace_back(std::string(rest.substr(2, size - 3)));
    } else if (rest.starts_with('.')) {
      const std::string_view name = rest.substr(1, rest.find_first_of(".[", 1) - 1);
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

}  // namespace harrow::functions
