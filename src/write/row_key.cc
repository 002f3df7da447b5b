#include "write/row_key.h"

#include <md5.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/escape.h"
#include "base/utf8.h"

namespace harrow::write {
namespace {

// Java's hash of a series of numbers, as Math.abs(hash % buckets).
template <class Units>
size_t JavaBucket(uint32_t hash, const Units& units, size_t buckets) {
  for (const auto unit : units) hash = 31 * hash + static_cast<uint32_t>(unit);
  return std::abs(static_cast<int32_t>(hash) % static_cast<int32_t>(buckets));
}

size_t BucketOf(std::string_view hash, std::string_view bytes, size_t buckets) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  if (hash == "crc32") return crc32_z(0, data, bytes.size()) % buckets;
  if (hash == "md5") {
    std::array<uint8_t, MD5_DIGEST_LENGTH> digest{};
    MD5_CTX state;
    MD5Init(&state);
    MD5Update(&state, data, bytes.size());
    MD5Final(digest.data(), &state);
    return uint64_t{LoadBig<uint32_t>(reinterpret_cast<const char*>(digest.data()))} * buckets >>
           32;
  }
  if (hash != "java_string") return JavaBucket(1, bytes, buckets);
  if (!IsAscii(bytes)) {
    Fail(Code::kInvalid, "the HASH java_string takes only ASCII, and not {}", Quote(bytes));
  }
  return JavaBucket(0, bytes, buckets);
}

// Phoenix ends a descending part that has no fixed width with \xFF, even at the key's end.
std::string SeparatorAfter(const sql::Declared& part, bool null, bool last, bool phoenix) {
  const bool open = part.width == 0 && !part.IsOrderedBytes();
  if (part.descending && open && !null && (part.EndsAtZero() || (phoenix && last))) return "\xFF";
  if (part.EndsAtZero()) return last ? "" : std::string(1, '\0');
  return part.until;
}

void CheckEnds(const sql::Declared& part, const TypedValue& given, const std::string& bytes) {
  if (part.width > 0 || part.IsOrderedBytes()) return;
  const bool early = part.EndsAtZero()
                         ? bytes.find('\0') != std::string::npos ||
                               (part.descending && bytes.find('\xFF') != std::string::npos)
                     : part.until.empty() ? part.descending && bytes.ends_with('\xFF')
                                          : (bytes + part.until).find(part.until) != bytes.size();
  if (early) FailMisfit(part, given, "it holds the separator that ends its part of the key");
}

}  // namespace

std::string MakeRowKey(const sql::Declaration& declaration, std::span<const TypedValue> parts) {
  const bool phoenix = declaration.marker.has_value();
  size_t count = parts.size();
  while (phoenix && count > 1 && parts[count - 1].is_null() &&
         declaration.key[count - 1].width == 0) {
    --count;
  }
  std::string key;
  std::optional<std::string> hashed;
  for (size_t i = 0; i < count; ++i) {
    const sql::Declared& part = declaration.key[i];
    const bool null = parts[i].is_null();
    if (null && (!phoenix || part.width > 0)) {
      Fail(Code::kInvalid, "{} is a part of the key, so it cannot be NULL", Quote(part.name));
    }
    const std::string bytes = null ? "" : StoredBytes(part, parts[i]);
    if (!null && bytes.empty() && declaration.EmptyPartIsNull()) {
      FailMisfit(part, parts[i], "in this key it would be read as NULL");
    }
    CheckEnds(part, parts[i], bytes);
    if (declaration.salt_hash && declaration.salt_hash->part == part.name) hashed = bytes;
    key += bytes + SeparatorAfter(part, null, i + 1 == count, phoenix);
  }
  if (declaration.salts.empty()) return key;
  const sql::SaltHash& hash = declaration.salt_hash.value();
  const size_t bucket =
      BucketOf(hash.name, hash.part ? hashed.value_or("") : key, declaration.salts.size());
  return declaration.salts[bucket] + declaration.salt_until + key;
}

}  // namespace harrow::write
