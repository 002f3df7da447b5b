#include "sql/cell_formats.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fcntl.h>

#include "base/escape.h"
#include "base/file.h"

namespace harrow::sql {
namespace {

std::string ReadSchemaFile(const std::string& path) {
  const File file = File::Open(path, O_RDONLY);
  if (file.Size() > kMaxStatementBytes) {
    Fail(Code::kInvalid, "{} passes the limit of {} bytes", Escape(path), kMaxStatementBytes);
  }
  std::string bytes;
  file.ReadAt(0, file.Size(), bytes);
  return bytes;
}

std::string SourceFor(const CellFormat& format) {
  const std::string& path = format.schema;
  if (!format.message) {
    return "SCHEMA '" + absl::StrReplaceAll(ReadSchemaFile(path), {{"'", "''"}}) + "'";
  }
  const std::string set = path.ends_with(".proto") ? CompileProtoFile(path) : ReadSchemaFile(path);
  return "DESCRIPTORS X'" + absl::AsciiStrToUpper(absl::BytesToHexString(set)) + "'";
}

}  // namespace

void CellSchema::RefuseField(const Declared& field, const std::string& problem) {
  Fail(Code::kInvalid, "{} cannot be the FIELD {}: {}", Quote(field.name),
       Quote(field.path.value()), Escape(problem));
}

std::unique_ptr<CellSchema> ReadCellSchema(const CellFormat& format) {
  if (format.source == CellFormat::Source::kFile) {
    Fail(Code::kInvalid, "the declaration lacks the schema of {}", Quote(format.column));
  }
  return format.message ? ReadProtobufSchema(format) : ReadAvroSchema(format);
}

std::string WithSchemasInline(std::string declaration, bool use_files) {
  std::vector<CellFormat> formats = ParseDeclaration(declaration).formats;
  std::ranges::reverse(formats);
  for (const CellFormat& format : formats) {
    if (format.source != CellFormat::Source::kFile) continue;
    if (!use_files) {
      Fail(Code::kDenied, "files are closed to this connection; write SCHEMA 'text' for FILE");
    }
    declaration.replace(format.span.start, format.span.size, SourceFor(format));
  }
  return declaration;
}

}  // namespace harrow::sql
