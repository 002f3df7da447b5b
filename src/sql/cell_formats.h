// The schemas of cells that hold protobuf or Avro, as a declaration's FORMAT gives them.
#pragma once

#include <memory>
#include <string>

#include "sql/declaration.h"

namespace harrow::sql {

// Its methods throw kInvalid.
class CellSchema {
 public:
  virtual ~CellSchema() = default;

  // It takes a cell and what Compile() has made, and gives the field as text.
  virtual std::string_view function() const = 0;
  virtual std::string Compile(const Declared& field) const = 0;

 protected:
  [[noreturn]] static void RefuseField(const Declared& field, const std::string& problem);
};

// The format must outlive the schema. No file is read.
std::unique_ptr<CellSchema> ReadCellSchema(const CellFormat& format);
std::unique_ptr<CellSchema> ReadProtobufSchema(const CellFormat& format);
std::unique_ptr<CellSchema> ReadAvroSchema(const CellFormat& format);

// The FileDescriptorSet of a .proto file and all that it imports.
std::string CompileProtoFile(const std::string& path);

// Puts what each FILE of a declaration holds in its place, so that other clients need no copy.
std::string WithSchemasInline(std::string declaration, bool use_files);

}  // namespace harrow::sql
