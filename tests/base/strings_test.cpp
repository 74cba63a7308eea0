#include "base/strings.hpp"

#include <gtest/gtest.h>

#include <random>

namespace ibwhy {
namespace {

TEST(Contains, AgreesWithTheStandardSearchAtEveryLengthAndPlace) {
  std::mt19937 random(1);
  const auto letters = [&](std::size_t size) {
    std::string text(size, ' ');
    for (char& letter : text) letter = "ab\xe4"[random() % 3];
    return text;
  };
  std::size_t found = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string text = letters(random() % 70);
    const std::string part = letters(random() % 6);
    ASSERT_EQ(contains(text, part), text.find(part) != std::string::npos) << text << " " << part;
    found += contains(text, part) ? 1 : 0;
  }
  EXPECT_GT(found, 5000U);
  EXPECT_LT(found, 18'000U);
}

}  // namespace
}  // namespace ibwhy
