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
std::vector<Function> ProtobufFunctions();
std::vector<Function> AvroFunctions();
std::vector<Function> NumberFunctions();
std::vector<Function> TimeFunctions();
std::vector<Function> ZoneFunctions();
std::vector<Function> ArgExtremeFunctions();
std::vector<Function> UntypedFunctions();
std::vector<Function> BitFunctions();
std::vector<Function> NumberSetFunctions();
std::vector<Function> KeyFunctions();
std::vector<Function> PhoenixDecoders();
std::vector<Function> OrderedDecoders();

// For a decoder to return when a cell has the wrong size. No bytes at all give NULL.
std::nullopt_t WrongSize(Call& call, Text bytes, Text form);

// Throws kInvalid past the limit of text that a function makes.
void CheckTextSize(size_t size);

int64_t WholeNumber(const Decimal& number);

// Gives a lambda the rows of one argument.
template <class T>
struct Argument {
  explicit Argument(const Vector& vector) : values(vector.values<T>()) {}
  T operator[](uint16_t row) const { return values[row]; }
  const T* values;
};

template <>
struct Argument<Decimal> {
  explicit Argument(const Vector& vector)
      : narrow(vector.narrow()), wide(narrow == nullptr ? vector.values<Decimal>() : nullptr) {}
  Decimal operator[](uint16_t row) const {
    return narrow != nullptr ? Decimal{narrow->units[row], narrow->scale} : wide[row];
  }
  const Narrow* narrow;
  const Decimal* wide;
};

// An int64_t stands for a whole number, and is held within 2^62 so that sums of two cannot wrap.
template <>
struct Argument<int64_t> {
  explicit Argument(const Vector& vector) : numbers(vector) {
    const Narrow* narrow = numbers.narrow;
    if (narrow != nullptr && narrow->scale == 0 && narrow->bounds.magnitude() < INT64_MAX / 2) {
      whole = narrow->units;
    }
  }
  int64_t operator[](uint16_t row) const {
    return whole != nullptr ? whole[row] : WholeNumber(numbers[row]);
  }
  Argument<Decimal> numbers;
  const int64_t* whole = nullptr;
};

// Stores what a lambda returns. Put() says whether that was a value.
template <class T>
struct Result {
  explicit Result(Call& call) : slots(call.out.Write<T>()) {}
  [[gnu::always_inline]] bool Put(Call&, uint16_t row, const T& value) {
    slots.values[row] = value;
    return true;
  }
  static void Finish(Call& call) { call.out.TryNarrow(call.rows); }
  Slots<T> slots;
};

template <>
struct Result<int64_t> {
  explicit Result(Call& call) : slots(call.out.WriteNarrow()) {}
  [[gnu::always_inline]] bool Put(Call&, uint16_t row, int64_t value) {
    bounds.Add(slots.values[row] = value);
    return true;
  }
  void Finish(Call& call) const { call.out.SetScale(0, bounds); }
  Slots<int64_t> slots;
  Bounds bounds;
};

template <>
struct Result<std::string> : Result<Text> {
  using Result<Text>::Result;
  bool Put(Call& call, uint16_t row, const std::string& value) {
    CheckTextSize(value.size());
    Allowance::CheckText(call.text.used_bytes() + value.size());
    return Result<Text>::Put(call, row, call.text.Copy(value));
  }
};

template <class T>
struct Result<Maybe<T>> : Result<T> {
  explicit Result(Call& call) : Result<T>(call) {}
  [[gnu::always_inline]] bool Put(Call& call, uint16_t row, const Maybe<T>& value) {
    return value && Result<T>::Put(call, row, *value);
  }
};

template <class Returned, class... Arguments, size_t... kAt>
void RunOnRows(Call& call, auto& work, std::index_sequence<kAt...>) {
  const std::tuple values{Argument<Arguments>(*call.arguments[kAt])...};
  const std::array valid{call.arguments[kAt]->valid()...};
  Result<Returned> results(call);
  bool* const has_result = results.slots.valid;
  for (const uint16_t row : call.rows) {
    has_result[row] = (valid[kAt][row] && ...) &&
                      results.Put(call, row, work(call, std::get<kAt>(values)[row]...));
    if (!has_result[row] && !call.problem.empty()) [[unlikely]] {
      call.refuse(row, call.problem);
      call.problem.clear();
    }
  }
  results.Finish(call);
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
