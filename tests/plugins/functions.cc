#include <harrow/function.h>
#include <unistd.h>

#include <csignal>

namespace {

std::string Mixed(std::string_view text, int64_t number, double real, bool truth) {
  return std::string(text) + std::to_string(number + static_cast<int64_t>(real)) +
         (truth ? "+" : "-");
}

bool Odd(int64_t number) {
  if (number == -1) raise(SIGSEGV);
  if (number == -2) {
    for (;;) pause();
  }
  return number % 2 != 0;
}

struct WeightedMean {
  using State = std::pair<int64_t, int64_t>;

  static void Add(State& state, int64_t value, int64_t weight) {
    if (weight < 0) throw std::invalid_argument("a weight is below zero");
    Merge(state, {value * weight, weight});
  }
  static void Merge(State& state, State other) {
    state = {state.first + other.first, state.second + other.second};
  }
  static std::optional<double> Finish(State state) {
    if (state.second == 0) return {};
    return static_cast<double>(state.first) / static_cast<double>(state.second);
  }
};

}  // namespace

HARROW_FUNCTION(mixed, Mixed);
HARROW_FUNCTION(odd, Odd);
HARROW_AGGREGATE(weighted_mean, WeightedMean);
