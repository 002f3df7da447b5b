// Scalar and aggregate functions for SQL. docs/plugins.md is the guide.
//
//   Result MyFunction(Argument...);
//   HARROW_FUNCTION(my_name, MyFunction);
//
//   struct MyAggregate {
//     using State = ...;                       // As a handler's. It starts as State{}.
//     static void Add(State&, Argument...);
//     static void Merge(State&, State);
//     static Result Finish(State);
//   };
//   HARROW_AGGREGATE(my_other_name, MyAggregate);
//
// There are one to four arguments, each a std::string_view, an int64_t, a double or a bool. A
// result may also be a std::string, or a std::optional of any of those.
#pragma once

#include <array>
#include <cstring>

#include "harrow/detail/bridge.h"
#include "harrow/detail/cbor.h"

#define HARROW_FUNCTION(name, ...)           \
  static const bool harrow_function_##name = \
      harrow::detail::AddScalar<__VA_ARGS__>(#name, __VA_ARGS__)
#define HARROW_AGGREGATE(name, ...)          \
  static const bool harrow_function_##name = \
      harrow::detail::AddAggregate<__VA_ARGS__>(#name, __VA_ARGS__::Add, __VA_ARGS__::Finish)

namespace harrow::detail {

template <class T>
constexpr int32_t SqlTypeOf() {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    return HARROW_TEXT;
  } else if constexpr (requires(T maybe) { maybe.has_value(); }) {
    return SqlTypeOf<typename T::value_type>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return HARROW_BOOLEAN;
  } else {
    static_assert(std::is_same_v<T, int64_t> || std::is_same_v<T, double>,
                  "a value of SQL's is text, an int64_t, a double or a bool");
    return std::is_same_v<T, double> ? HARROW_DOUBLE : HARROW_INTEGER;
  }
}

template <class T>
T ArgumentFrom(harrow_bytes bytes) {
  if constexpr (SqlTypeOf<T>() == HARROW_TEXT) {
    return T(View(bytes));
  } else {
    T value{};
    std::memcpy(&value, bytes.data, sizeof value);
    return value;
  }
}

template <class T>
void WriteResult(const T& result, harrow_out* out) {
  if constexpr (requires { result.has_value(); }) {
    if (result) WriteResult(*result, out);
  } else if constexpr (SqlTypeOf<T>() == HARROW_TEXT) {
    out->write(out->context, Bytes(result));
  } else {
    out->write(out->context, {reinterpret_cast<const char*>(&result), sizeof result});
  }
}

template <class... Arguments>
struct SqlArguments {
  static constexpr std::array<int32_t, sizeof...(Arguments)> kTypes = {
      SqlTypeOf<std::decay_t<Arguments>>()...};

  template <class Work>
  static auto Apply(const harrow_bytes* arguments, Work work) {
    return [&]<size_t... kAt>(std::index_sequence<kAt...>) {
      return work(ArgumentFrom<std::decay_t<Arguments>>(arguments[kAt])...);
    }(std::index_sequence_for<Arguments...>());
  }
};

template <auto kFunction, class Result, class... Arguments>
bool AddScalar(const char* name, Result (*)(Arguments...)) {
  using Taken = SqlArguments<Arguments...>;
  const auto call = [](const harrow_bytes* arguments, harrow_out* out) {
    return Guard(out, [&] { WriteResult(Taken::Apply(arguments, kFunction), out); });
  };
  Registry::Get().Add(harrow_function{name, Taken::kTypes.data(), Taken::kTypes.size(),
                                      SqlTypeOf<Result>(), call, nullptr});
  return true;
}

template <class Aggregate, class State, class... Arguments, class Result, class Last>
bool AddAggregate(const char* name, void (*)(State&, Arguments...), Result (*)(Last)) {
  using Taken = SqlArguments<Arguments...>;
  const auto finish = [](const harrow_bytes* state, harrow_out* out) {
    return Guard(out, [&] { WriteResult(Aggregate::Finish(Decode<State>(View(*state))), out); });
  };
  const auto fold = [](const harrow_bytes* arguments, size_t rows, const harrow_bytes* states,
                       size_t state_count, harrow_out* out) {
    return Guard(out, [&] {
      State state{};
      for (const harrow_bytes earlier : std::span(states, state_count)) {
        Aggregate::Merge(state, Decode<State>(View(earlier)));
      }
      for (size_t row = 0; row < rows; ++row) {
        Taken::Apply(arguments + row * sizeof...(Arguments),
                     [&](auto... values) { Aggregate::Add(state, std::move(values)...); });
      }
      return Encode(state);
    });
  };
  Registry::Get().Add(harrow_function{name, Taken::kTypes.data(), Taken::kTypes.size(),
                                      SqlTypeOf<Result>(), finish, fold});
  Registry::Get().AddHooks<Aggregate>();
  return true;
}

}  // namespace harrow::detail
