#include "postgres/requests.h"

#include "base/byte_reader.h"
#include "base/escape.h"
#include "postgres/failure.h"

namespace harrow::postgres {
namespace {

class FieldReader : public ByteReader {
 public:
  using ByteReader::ByteReader;

  std::string Text() {
    std::string text(Bytes(std::min(rest().find('\0'), remaining())));
    Byte();
    return text;
  }

  std::optional<std::string> Sized() {
    const auto size = Big<uint32_t>();
    return size == UINT32_MAX ? std::nullopt : std::optional<std::string>(Bytes(size));
  }

  template <class Read>
  auto List(Read read) {
    std::vector<decltype(read())> items;
    for (auto left = Big<uint16_t>(); left > 0; --left) items.push_back(read());
    return items;
  }

  Formats FormatCodes() {
    return {List([&] {
      const auto code = Big<uint16_t>();
      if (code > 1) Fail(Code::kCorrupt, "{} is not a format", code);
      return code == 1;
    })};
  }

  Target NamedTarget() {
    const uint8_t kind = Byte();
    if (kind != 'P' && kind != 'S') Fail(Code::kCorrupt, "it names no statement or portal");
    return {kind == 'P', Text()};
  }
};

template <class Read>
auto ReadWhole(std::string_view body, Read read) {
  try {
    FieldReader in(body);
    auto message = read(in);
    if (!in.empty()) Fail(Code::kCorrupt, "{} bytes are left over", in.remaining());
    return message;
  } catch (const Error& error) {
    if (error.code() != Code::kCorrupt) throw;
    Refuse(state::kProtocolViolation, "a message is malformed: {}", error.what());
  }
}

}  // namespace

void Formats::CheckFits(size_t count) const {
  if (binary.size() <= 1 || binary.size() == count) return;
  Refuse(state::kProtocolViolation, "{} formats are given for {} values", binary.size(), count);
}

Greeting ReadGreeting(std::string_view body) {
  constexpr uint16_t kSpecial = 1234;  // As a major version, it marks a request that is no login.
  return ReadWhole(body, [](FieldReader& in) -> Greeting {
    const auto major = in.Big<uint16_t>();
    const auto minor = in.Big<uint16_t>();
    if (major == kSpecial && minor == 5678) {
      return CancelKey{in.Big<uint32_t>(), in.Big<uint32_t>()};
    }
    if (major == kSpecial && minor == 5679) return AskTls();
    if (major == kSpecial && minor == 5680) return AskGss();
    if (major != 3) {
      Refuse(state::kFeatureNotSupported, "protocol {}.{} is not supported; 3.0 is", major, minor);
    }
    Startup startup{minor};
    for (std::string name; !(name = in.Text()).empty();) startup.parameters[name] = in.Text();
    return startup;
  });
}

Request ReadRequest(char type, std::string_view body) {
  return ReadWhole(body, [&](FieldReader& in) -> Request {
    switch (type) {
      case 'Q':
        return Query{in.Text()};
      case 'P':
        return Parse{in.Text(), in.Text(), in.List([&] { return in.Big<uint32_t>(); })};
      case 'B':
        return Bind{in.Text(), in.Text(), in.FormatCodes(), in.List([&] { return in.Sized(); }),
                    in.FormatCodes()};
      case 'D':
        return Describe{in.NamedTarget()};
      case 'C':
        return Close{in.NamedTarget()};
      case 'E': {
        Execute execute{in.Text()};
        if (const auto rows = in.Big<int32_t>(); rows > 0) execute.max_rows = rows;
        return execute;
      }
      case 'S':
        return Sync();
      case 'H':
        return Flush();
      case 'X':
        return Terminate();
      default:
        Refuse(state::kProtocolViolation, "a message of type {} is not supported",
               Quote({&type, 1}));
    }
  });
}

std::string ReadSaslStart(std::string_view body) {
  return ReadWhole(body, [](FieldReader& in) {
    if (in.Text() != "SCRAM-SHA-256") {
      Refuse(state::kInvalidAuthorization, "the only way to log in is SCRAM-SHA-256");
    }
    return in.Sized().value_or("");
  });
}

}  // namespace harrow::postgres
