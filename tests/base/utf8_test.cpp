#include "base/utf8.hpp"

#include <gtest/gtest.h>

namespace ibwhy {
namespace {

using namespace std::string_view_literals;

std::u32string decoded(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) characters += take_character(text);
  return characters;
}

TEST(Utf8, WhatIsTakenCanBePutBack) {
  const std::string_view text = "a\0é€😀"sv;
  std::string again;
  for (const char32_t character : decoded(text)) append_character(character, again);
  EXPECT_EQ(decoded(text).size(), 5U);
  EXPECT_EQ(again, text);
}

TEST(Utf8, EachStrayByteIsReplaced) {
  EXPECT_EQ(decoded("\xff!\xe2\x82"), U"\ufffd!\ufffd\ufffd");
  EXPECT_EQ(decoded("\xed\xa0\x80"), U"\ufffd\ufffd\ufffd") << "half a surrogate pair";
}

TEST(Utf8, TextIsCutBetweenCharacters) {
  EXPECT_EQ(shortened("a€b", 3), "a");
  EXPECT_EQ(shortened("a€b", 4), "a€");
  EXPECT_EQ(shortened("a€b", 9), "a€b");
}

}  // namespace
}  // namespace ibwhy
