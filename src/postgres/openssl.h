#pragma once

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

#include "base/lazy_library.h"

#define HARROW_OPENSSL(name) HARROW_FROM("libssl.so.3", "`serve`", "libssl3 or openssl-libs", name)
