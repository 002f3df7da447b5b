#include "postgres/scram.h"

#include <absl/strings/escaping.h>
#include <re2/re2.h>
#include <unistd.h>
#include <utf8proc.h>

#include "base/file.h"
#include "postgres/failure.h"
#include "postgres/openssl.h"

namespace harrow::postgres {
namespace {

constexpr int kIterations = 4096;

const uint8_t* Unsigned(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

// `fill` writes a hash, and says whether it could.
template <class Fill>
std::string Digest(Fill fill) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  if (!fill(reinterpret_cast<uint8_t*>(digest.data()))) Fail(Code::kIo, "OpenSSL cannot hash");
  return digest;
}

std::string Sha256(std::string_view bytes) {
  return Digest([&](uint8_t* out) {
    return HARROW_OPENSSL(SHA256)(Unsigned(bytes), bytes.size(), out) != nullptr;
  });
}

std::string Hmac(std::string_view key, std::string_view bytes) {
  return Digest([&](uint8_t* out) {
    return HARROW_OPENSSL(HMAC)(HARROW_OPENSSL(EVP_sha256)(), key.data(),
                                static_cast<int>(key.size()), Unsigned(bytes), bytes.size(), out,
                                nullptr) != nullptr;
  });
}

// Clients put a password in Unicode's form NFKC before they hash it.
std::string Normalized(const std::string& password) {
  const std::unique_ptr<uint8_t, void (*)(void*)> normal(utf8proc_NFKC(Unsigned(password)), free);
  if (!normal) Fail(Code::kInvalid, "the password is not UTF-8");
  return reinterpret_cast<const char*>(normal.get());
}

}  // namespace

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  if (getentropy(bytes.data(), count) != 0) FailSystem("read", "random bytes");
  return bytes;
}

Verifier::Verifier(const std::string& password) : salt(RandomBytes(16)) {
  const std::string normal = Normalized(password);
  const std::string salted = Digest([&](uint8_t* out) {
    return HARROW_OPENSSL(PKCS5_PBKDF2_HMAC)(normal.data(), static_cast<int>(normal.size()),
                                             Unsigned(salt), static_cast<int>(salt.size()),
                                             kIterations, HARROW_OPENSSL(EVP_sha256)(),
                                             SHA256_DIGEST_LENGTH, out) == 1;
  });
  stored_key = Sha256(Hmac(salted, "Client Key"));
  server_key = Hmac(salted, "Server Key");
}

Scram::Scram(const Verifier& verifier, std::string_view client_first) : verifier_(verifier) {
  static const RE2 kFirst(R"(([ny],,)(n=[^,]*,r=([!-+\--~]+)(?:,.*)?))");
  if (!RE2::FullMatch(client_first, kFirst, &header_, &bare_, &nonce_)) {
    Refuse(state::kProtocolViolation, "the first message of SCRAM is malformed");
  }
  nonce_ += absl::Base64Escape(RandomBytes(18));
  challenge_ =
      fmt::format("r={},s={},i={}", nonce_, absl::Base64Escape(verifier.salt), kIterations);
}

std::string Scram::Finish(std::string_view client_final) const {
  const std::string expected = fmt::format("c={},r={}", absl::Base64Escape(header_), nonce_);
  std::string key;
  if (!client_final.starts_with(expected + ",p=") ||
      !absl::Base64Unescape(std::string(client_final.substr(expected.size() + 3)), &key) ||
      key.size() != SHA256_DIGEST_LENGTH) {
    Refuse(state::kProtocolViolation, "the last message of SCRAM is malformed");
  }
  const std::string exchange = fmt::format("{},{},{}", bare_, challenge_, expected);
  const std::string signature = Hmac(verifier_.stored_key, exchange);
  std::ranges::transform(key, signature, key.begin(), std::bit_xor<char>());
  if (HARROW_OPENSSL(CRYPTO_memcmp)(Sha256(key).data(), verifier_.stored_key.data(), key.size()) !=
      0) {
    Refuse(state::kInvalidPassword, "password authentication failed");
  }
  return "v=" + absl::Base64Escape(Hmac(verifier_.server_key, exchange));
}

}  // namespace harrow::postgres
