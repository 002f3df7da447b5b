#pragma once

#include <cstdint>

#include "harrow.pb.h"

namespace harrow {

// The types of SQL. The engine holds each as one of the four of pb::Type. Where one converts to
// another, the wider comes later.
enum class Type : uint8_t {
  kText,
  kBytes,  // As they are stored. They need not be text.
  kBoolean,
  kExact,  // An integer or a decimal.
  kReal,
  kDate,     // The kClock of its midnight.
  kClock,    // TIMESTAMP: what a clock shows, in microseconds since 1970.
  kInstant,  // TIMESTAMPTZ, likewise.
  // Intervals. The first counts months, and the others microseconds.
  kMonths,
  kDays,
  kSpan,
  // Only in a function's signature: a kClock or a kInstant. As a result, the same as its argument.
  kAnyTime,
};

inline bool IsTime(Type type) { return type == Type::kClock || type == Type::kInstant; }

inline bool IsDated(Type type) { return type == Type::kDate || IsTime(type); }

inline bool IsInterval(Type type) {
  return type == Type::kMonths || type == Type::kDays || type == Type::kSpan;
}

inline pb::Type EngineType(Type type) {
  if (type == Type::kReal) return pb::DOUBLE;
  if (type == Type::kBoolean) return pb::BOOLEAN;
  return type == Type::kText || type == Type::kBytes ? pb::TEXT : pb::DECIMAL;
}

}  // namespace harrow
