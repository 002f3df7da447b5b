// The server's side of SCRAM-SHA-256 (RFC 5802 and 7677), without channel binding.
#pragma once

#include <string>
#include <string_view>

namespace harrow::postgres {

std::string RandomBytes(size_t count);

// All that the server needs to know of a password.
struct Verifier {
  explicit Verifier(const std::string& password);

  std::string salt;
  std::string stored_key;
  std::string server_key;
};

// One login. Each step throws a Failure.
class Scram {
 public:
  Scram(const Verifier& verifier, std::string_view client_first);

  const std::string& challenge() const { return challenge_; }

  // Checks the client's proof, and returns the server's own.
  std::string Finish(std::string_view client_final) const;

 private:
  const Verifier& verifier_;
  std::string header_;
  std::string bare_;  // The rest of the client's first message.
  std::string nonce_;
  std::string challenge_;
};

}  // namespace harrow::postgres
