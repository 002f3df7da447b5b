// A result: its schema first, and then batches, which its reader pulls.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "column/type.h"
#include "column/vector.h"

namespace harrow {

struct ResultField {
  std::string label;
  Type type = Type::kText;

  // Of exact numbers, as in decimal(precision, scale). A precision of 0 stands for an integer of 64
  // bits. Unless the user has fixed them, they are the least that the values will need.
  int precision = 0;
  int scale = 0;
  bool fixed = false;
  bool whole = false;  // Its type says that no value has a fraction.
};

std::vector<std::string> LabelsOf(std::span<const ResultField> fields);

// JSON needs each label once, so one that repeats is numbered.
std::vector<std::string> DistinctLabels(std::vector<std::string> labels);

struct ResultBatch {
  Columns columns;  // One for each field.
  Rows rows;        // Never none.
};

class ResultStream {
 public:
  virtual ~ResultStream() = default;

  virtual const std::vector<ResultField>& fields() const = 0;

  // Valid until the next call. Nothing at the end. An error can follow some of the rows.
  virtual std::optional<ResultBatch> Next() = 0;

  // A grouped or sorted result is whole before its first row. It can be read again from its start.
  virtual bool CanRewind() const { return false; }
  virtual void Rewind() {}
};

// Reads it to its end.
uint64_t CountRows(ResultStream& result);

// A field's value as the text formats take it, in which dates and times are text.
Value ShownValue(Type type, const ValueView& value);

// The text of a date or a time.
std::string TimeText(Type type, int64_t time);

}  // namespace harrow
