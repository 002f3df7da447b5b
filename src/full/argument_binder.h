#pragma once

#include "full/bridge.h"
#include "sql/aggregates.h"
#include "sql/binder.h"
#include "sql/internal_calls.h"

namespace harrow::full {

// Binds expressions over values that DuckDB supplies. Argument i is input i.
class ArgumentBinder : public sql::Binder {
 public:
  ArgumentBinder(expr::Expressions& list, std::span<const Shape> shapes)
      : Binder(list), shapes_(shapes) {}

 protected:
  std::optional<sql::Term> Resolve(const Syntax& syntax) override {
    if (syntax.kind != Syntax::Kind::kArgument) return {};
    const size_t position = sql::PositionOf(syntax);
    const Shape& shape = shapes_[position];
    sql::Term term = program().Input(static_cast<uint32_t>(position), shape.type);
    term.origin = {static_cast<sql::TextOrigin::Kind>(shape.origin), syntax.name, shape.in_key};
    return term;
  }

 private:
  std::span<const Shape> shapes_;
};

inline std::vector<Vector> VectorsFor(std::span<const Shape> shapes) {
  std::vector<Vector> vectors;
  vectors.reserve(shapes.size());
  for (const Shape& shape : shapes) vectors.emplace_back(EngineType(shape.type));
  return vectors;
}

}  // namespace harrow::full
