// Batches as they travel in replies. A list of batches is just one after another.
//
//   batch    varint rows, varint columns, and each column
//   column   u8 form; u8 1 and a bit for each row that is not NULL, or u8 0 if none is NULL; values
//
//   form     values
//   text     the sizes, packed; then all the bytes
//   coded    varint n; n values as for text; each row's place among them, packed
//   boolean  packed
//   narrow   u8 scale; the units, packed
//   wide     the scales, the low halves of the units, and their high halves, each packed
//   double   their bits, packed
//
// Packed numbers are an i64 base, a u8 width, and each one's distance from the base in that many
// bytes. Unless the width is 0, spare bytes follow so that the last can be loaded as a whole word.
// All is little-endian.
#pragma once

#include <functional>
#include <string>

#include "base/byte_reader.h"
#include "base/cell.h"
#include "column/vector.h"

namespace harrow {

// Appends those rows, unless there are none. Throws TooMuchText.
void AppendBatch(Columns columns, Rows rows, std::string& out);

// Copies the text of those rows end to end.
void JoinText(const Vector& column, Rows rows, char* out);

// Reads the next batch into the first rows of `out`, and returns how many. Their text points into
// the reader's bytes. Throws kCorrupt if the columns are not of those types.
size_t ReadBatch(ByteReader& in, std::span<Vector> out);

// For batches of `columns` columns of text. NULL has no data().
void ForEachTextRow(std::string_view batches, size_t columns,
                    const std::function<void(std::span<const std::string_view>)>& visit);

// The columns of a list of cells: row, family, qualifier, timestamp and value.
inline constexpr std::array kCellColumns = {pb::TEXT, pb::TEXT, pb::TEXT, pb::DECIMAL, pb::TEXT};

void ForEachCell(std::string_view batches,
                 const std::function<void(std::string_view family, const Cell&)>& visit);

}  // namespace harrow
