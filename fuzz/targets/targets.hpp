// Each target takes any bytes. It fails by a crash, by a broken requirement, or by an exception that escapes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv);
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace ibwhy::fuzz {

void fuzz_input(std::string_view bytes);
void fuzz_snapshot(std::string_view bytes);
void fuzz_site(std::string_view bytes);
void fuzz_sysfs(std::string_view bytes);
void fuzz_replies(std::string_view bytes);
void fuzz_registers(std::string_view bytes);
void fuzz_workbook(std::string_view bytes);

void require(bool holds, std::string_view what);

}  // namespace ibwhy::fuzz
