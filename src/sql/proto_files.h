// What the users of protobuf's compiler share.
#pragma once

#include <fmt/format.h>
#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/descriptor.pb.h>

#include <algorithm>
#include <string>

namespace harrow::sql {

// Protobuf's parsers go on after an error.
struct FirstProtoError : google::protobuf::compiler::MultiFileErrorCollector {
  void AddError(const std::string& file, int line, int, const std::string& message) override {
    if (!text.empty()) return;
    text = fmt::format("{}{}: {}", file, line < 0 ? "" : fmt::format(":{}", line + 1), message);
  }
  std::string text;
};

// Each file comes once, after all that it imports.
inline void AddWithImports(const google::protobuf::FileDescriptor& file,
                           google::protobuf::FileDescriptorSet& set) {
  const auto is_it = [&](const auto& added) { return added.name() == file.name(); };
  if (std::ranges::any_of(set.file(), is_it)) return;
  for (int i = 0; i < file.dependency_count(); ++i) AddWithImports(*file.dependency(i), set);
  file.CopyTo(set.add_file());
}

}  // namespace harrow::sql
