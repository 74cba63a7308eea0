#include "targets/targets.hpp"

#include <array>
#include <cstdlib>
#include <iostream>
#include <utility>

namespace ibwhy::fuzz {
namespace {

using Target = void (*)(std::string_view bytes);

// libFuzzer leaves options with two dashes alone.
constexpr std::array<std::pair<std::string_view, Target>, 7> kTargets{{{"--target=input", fuzz_input},
                                                                       {"--target=snapshot", fuzz_snapshot},
                                                                       {"--target=site", fuzz_site},
                                                                       {"--target=sysfs", fuzz_sysfs},
                                                                       {"--target=replies", fuzz_replies},
                                                                       {"--target=registers", fuzz_registers},
                                                                       {"--target=workbook", fuzz_workbook}}};
Target chosen_target = nullptr;

}  // namespace

void require(bool holds, std::string_view what) {
  if (holds) return;
  std::cerr << "It does not hold that " << what << '\n';
  std::abort();
}

}  // namespace ibwhy::fuzz

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  using namespace ibwhy::fuzz;
  for (int index = 1; index < *argc; ++index) {
    for (const auto& [option, target] : kTargets) {
      if (option == (*argv)[index]) chosen_target = target;
    }
  }
  require(chosen_target != nullptr,
          "--target= names one of input, snapshot, site, sysfs, replies, registers and workbook");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ibwhy::fuzz::chosen_target({reinterpret_cast<const char*>(data), size});
  return 0;
}
