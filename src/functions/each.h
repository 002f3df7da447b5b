// Makes kernels from lambdas that work on one row, and lists the files that have them.
#pragma once

#include <algorithm>
#include <tuple>

#include "base/allowance.h"
#include "functions/function.h"

namespace harrow::functions {

using Text = std::string_view;
template <class T>
using Maybe = std::optional<T>;

std::vector<Function> Decoders();
std::vector<Function> TextFunctions();
std::vector<Function> PatternFunctions();
std::vector<Function> JsonFunctions();
std::vector<Function> NumberFunctions();
std::vector<Function> TimeFunctions();
std::vector<Function> ZoneFunctions();
std::vector<Function> ArgExtremeFunctions();
std::vector<Function> UntypedFunctions();
std::vector<Function> BitFunctions();
std::vector<Function> KeyFunctions();
std::vector<Function> PhoenixDecoders();
std::vector<Function> OrderedDecoders();

// For a decoder to return when a cell has the wrong size. No bytes at all give NULL.
std::nullopt_t WrongSize(Call& call, Text bytes, Text form);

// Throws kInvalid past the limit of text that a function makes.
void CheckTextSize(size_t size);

// An int64_t stands for a whole number, and is held within 2^62 so that sums of two cannot wrap.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, int64_t>, Decimal, T>;

int64_t WholeNumber(const Decimal& number);

template <class T>
[[gnu::always_inline]] inline T Argument(const Stored<T>& value) {
  if constexpr (std::is_same_v<T, int64_t>) {
    const bool plain =
        value.scale == 0 && value.units > INT64_MIN / 2 && value.units < INT64_MAX / 2;
    return plain ? static_cast<int64_t>(value.units) : WholeNumber(value);
  } else {
    return value;
  }
}

template <class T>
struct Result {
  using Value = Stored<T>;
  [[gnu::always_inline]] static bool Put(Call&, const T& value, Value& out) {
    out = Value{value};
    return true;
  }
};

template <>
struct Result<std::string> {
  using Value = Text;
  static bool Put(Call& call, const std::string& value, Text& out) {
    CheckTextSize(value.size());
    Allowance::CheckText(call.text.used_bytes() + value.size());
    out = call.text.Copy(value);
    return true;
  }
};

template <class T>
struct Result<Maybe<T>> {
  using Value = typename Result<T>::Value;
  [[gnu::always_inline]] static bool Put(Call& call, const Maybe<T>& value, Value& out) {
    return value && Result<T>::Put(call, *value, out);
  }
};

template <class Returned, class... Arguments, size_t... kAt>
void RunOnRows(Call& call, auto& work, std::index_sequence<kAt...>) {
  const std::tuple values{call.arguments[kAt]->template values<Stored<Arguments>>().data()...};
  const std::array valid{call.arguments[kAt]->valid().data()...};
  auto& results = call.out.values<typename Result<Returned>::Value>();
  auto& has_result = call.out.valid();
  for (const uint16_t row : call.rows) {
    has_result[row] =
        (valid[kAt][row] && ...) &&
        Result<Returned>::Put(call, work(call, Argument<Arguments>(std::get<kAt>(values)[row])...),
                              results[row]);
    if (!has_result[row] && !call.problem.empty()) [[unlikely]] {
      call.refuse(row, call.problem);
      call.problem.clear();
    }
  }
}

template <class Work, class Returned, class... Arguments>
Kernel EachOf(Work work, std::function<Returned(Call&, Arguments...)>*) {
  return [work](Call& call) mutable {
    RunOnRows<Returned, Arguments...>(call, work, std::index_sequence_for<Arguments...>());
  };
}

template <class Work, class Returned, class... Arguments>
  requires(!std::is_reference_v<Arguments> && ...)
Kernel EachOf(Work work, std::function<Returned(Arguments...)>*) {
  return EachOf([work](Call&, Arguments... values) mutable { return work(values...); },
                static_cast<std::function<Returned(Call&, Arguments...)>*>(nullptr));
}

// `work` takes its arguments by value, perhaps after a Call&. It may return a Maybe.
template <class Work>
Kernel Each(Work work) {
  return EachOf(work, static_cast<decltype(std::function{work})*>(nullptr));
}

}  // namespace harrow::functions
