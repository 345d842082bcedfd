// CNG's and CryptoAPI's hashes, on the examples of FIPS 180, RFC 1321 and RFC 4231.
// flags: -lbcrypt
#include <windows.h>

#include <bcrypt.h>

#include "check.h"

static const struct {
    const WCHAR *name;
    ALG_ID id;
    DWORD size;
    const char *start; // of the hash of "abc"
} hashes[] = {
    {BCRYPT_MD5_ALGORITHM, CALG_MD5, 16, "\x90\x01\x50\x98\x3c\xd2"},
    {BCRYPT_SHA1_ALGORITHM, CALG_SHA1, 20, "\xa9\x99\x3e\x36\x47\x06"},
    {BCRYPT_SHA256_ALGORITHM, CALG_SHA_256, 32, "\xba\x78\x16\xbf\x8f\x01"},
    {BCRYPT_SHA384_ALGORITHM, CALG_SHA_384, 48, "\xcb\x00\x75\x3f\x45\xa3"},
    {BCRYPT_SHA512_ALGORITHM, CALG_SHA_512, 64, "\xdd\xaf\x35\xa1\x93\x61"},
};

static void test_cng(size_t i)
{
    BCRYPT_ALG_HANDLE provider;
    BCRYPT_HASH_HANDLE hash, copy;
    DWORD size, given;
    BYTE value[64];
    CHECK_EQ(BCryptOpenAlgorithmProvider(&provider, hashes[i].name, NULL, 0), 0);
    CHECK_EQ(BCryptGetProperty(provider, BCRYPT_HASH_LENGTH, (BYTE *)&size, 4, &given, 0), 0);
    CHECK(size == hashes[i].size && given == 4);
    CHECK_EQ(BCryptCreateHash(provider, &hash, NULL, 0, NULL, 0, 0), 0);
    CHECK_EQ(BCryptHashData(hash, (BYTE *)"a", 1, 0), 0);
    CHECK_EQ(BCryptDuplicateHash(hash, &copy, NULL, 0, 0), 0);
    CHECK_EQ(BCryptDestroyHash(hash), 0);
    CHECK_EQ(BCryptHashData(copy, (BYTE *)"bc", 2, 0), 0);
    CHECK_EQ(BCryptFinishHash(copy, value, size, 0), 0);
    CHECK(memcmp(value, hashes[i].start, 6) == 0);
    CHECK(BCryptDestroyHash(copy) == 0 && BCryptCloseAlgorithmProvider(provider, 0) == 0);
}

static void test_hmac(void)
{
    BCRYPT_ALG_HANDLE provider;
    BCRYPT_HASH_HANDLE hash;
    BYTE value[32], key[] = "Jefe", data[] = "what do ya want for nothing?";
    CHECK_EQ(BCryptOpenAlgorithmProvider(&provider, BCRYPT_SHA256_ALGORITHM, NULL,
                                         BCRYPT_ALG_HANDLE_HMAC_FLAG),
             0);
    CHECK_EQ(BCryptCreateHash(provider, &hash, NULL, 0, key, 4, BCRYPT_HASH_REUSABLE_FLAG), 0);
    for (int round = 0; round < 2; round++) {
        CHECK_EQ(BCryptHashData(hash, data, sizeof data - 1, 0), 0);
        CHECK_EQ(BCryptFinishHash(hash, value, sizeof value, 0), 0);
        CHECK(memcmp(value, "\x5b\xdc\xc1\x46\xbf\x60", 6) == 0);
    }
}

static void test_crypto_api(size_t i)
{
    HCRYPTPROV provider;
    HCRYPTHASH hash;
    BYTE value[64];
    DWORD size = 1;
    CHECK(CryptAcquireContextW(&provider, NULL, NULL, PROV_RSA_AES, CRYPT_VERIFYCONTEXT));
    CHECK(CryptCreateHash(provider, hashes[i].id, 0, 0, &hash));
    CHECK(CryptHashData(hash, (BYTE *)"abc", 3, 0));
    CHECK(!CryptGetHashParam(hash, HP_HASHVAL, value, &size, 0) &&
          GetLastError() == ERROR_MORE_DATA);
    CHECK(size == hashes[i].size && CryptGetHashParam(hash, HP_HASHVAL, value, &size, 0));
    CHECK(memcmp(value, hashes[i].start, 6) == 0);
    CHECK(!CryptHashData(hash, value, 1, 0) && GetLastError() == (DWORD)NTE_BAD_HASH_STATE);
    CHECK(CryptDestroyHash(hash) && CryptReleaseContext(provider, 0));
}

int main(void)
{
    for (size_t i = 0; i < COUNT_OF(hashes); i++) {
        test_cng(i);
        test_crypto_api(i);
    }
    test_hmac();
    BOOLEAN fips = TRUE;
    CHECK(BCryptGetFipsAlgorithmMode(&fips) == 0 && !fips);
    return checks_done();
}
