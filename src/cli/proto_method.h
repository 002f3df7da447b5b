// A protobuf method whose types are known only at run time.
#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include <filesystem>
#include <string>

#include "print/document.h"

namespace harrow::cli {

// A serialised FileDescriptorSet of a .proto file, last, and of what it imports from its folder.
std::string CompileProto(const std::filesystem::path& file);

class ProtoFiles {
 public:
  explicit ProtoFiles(std::string_view descriptor_set);

  const google::protobuf::FileDescriptor& last() const { return *last_; }

  // `method` is package.Service.method.
  std::string RequestFromJson(const std::string& method, const std::string& json) const;

  // A record with every field, in order. One that is absent is NULL.
  print::Document ReadReply(const std::string& method, const std::string& bytes) const;

 private:
  const google::protobuf::MethodDescriptor& Find(const std::string& method) const;

  google::protobuf::DescriptorPool pool_;
  google::protobuf::DescriptorPool typed_pool_;  // The same, with strings in place of bytes.
  const google::protobuf::FileDescriptor* last_ = nullptr;
};

}  // namespace harrow::cli
