// Adds functions to SQL for a format of one's own: versions such as 1.12.3.
#include <harrow/function.h>

namespace {

std::vector<int64_t> PartsOf(std::string_view version) {
  std::vector<int64_t> parts;
  for (size_t at = 0, end = 0; at <= version.size(); at = end + 1) {
    end = std::min(version.find('.', at), version.size());
    const auto read =
        std::from_chars(version.data() + at, version.data() + end, parts.emplace_back());
    if (read.ec != std::errc() || read.ptr != version.data() + end) {
      throw std::invalid_argument("that is no version");
    }
  }
  return parts;
}

std::optional<int64_t> VersionPart(std::string_view version, int64_t position) {
  const std::vector<int64_t> parts = PartsOf(version);
  if (position < 1 || position > std::ssize(parts)) return {};
  return parts[position - 1];
}

struct NewestVersion {
  using State = std::string;

  static void Add(State& newest, std::string_view version) {
    if (newest.empty() || PartsOf(newest) < PartsOf(version)) newest = version;
  }
  static void Merge(State& newest, const State& other) { Add(newest, other); }
  static std::string Finish(State newest) { return newest; }
};

}  // namespace

HARROW_FUNCTION(version_part, VersionPart);
HARROW_AGGREGATE(newest_version, NewestVersion);
