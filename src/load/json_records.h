#pragma once

#include <map>

#include "load/records.h"

namespace harrow::load {

// One object on each line. Numbers keep their digits, and what nests stays JSON.
class JsonRecords : public Records {
 public:
  // The columns are then those of the first object.
  JsonRecords(std::unique_ptr<TextFile> file, const InputFile& options);

  bool HasHeader() const override { return false; }
  char Separator() const override { return 0; }

 private:
  class Reader;

  bool Read(Fields& fields) override;
  bool ReadObject();
  std::optional<std::string>& ValueOf(std::string_view key);

  std::string line_;
  std::map<std::string, size_t, std::less<>> positions_;
  std::vector<std::optional<std::string>> values_;
  std::vector<bool> given_;
  bool first_waits_ = false;
};

}  // namespace harrow::load
