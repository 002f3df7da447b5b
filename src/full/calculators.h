// Harrow's expressions, worked out inside DuckDB by Harrow's own evaluator.
#pragma once

#include "full/run.h"

namespace harrow::full {

// By a column's name, a sampled cell of it that is a number with as many places as any.
using Examples = std::map<std::string, std::string>;

// These two are as in Host.
Typing GuessType(Run& run, const Syntax& syntax, std::span<const Shape> arguments,
                 const Examples& examples);
std::unique_ptr<Calculator> MakeCalculator(Run& run, const Syntax& syntax,
                                           std::span<const Shape> arguments,
                                           const std::string& key);

// Its arguments are the inputs of the query, whose one output it works out.
std::unique_ptr<Calculator> MakeRowCalculator(Run& run, pb::Query query, const std::string& key);

}  // namespace harrow::full
