// Harrow's values as Python's.
#pragma once

#include "arrow/batch_view.h"
#include "native/prelude.h"
#include "print/document.h"

namespace harrow::python {

inline nb::bytes BytesOf(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

nb::list ListOf(const arrow::BatchView& batch, size_t column);

// For a column of booleans, integers, doubles, dates or times: a byte for each row, set if it is
// NULL; and eight, which hold an integer, a double or microseconds since 1970.
std::pair<nb::bytes, nb::bytes> ArraysOf(const arrow::BatchView& batch, size_t column);

// In these, bytes become str if they are UTF-8.
nb::object ObjectOf(const ValueView& value);
nb::object ObjectOf(const print::Document& document);

}  // namespace harrow::python
