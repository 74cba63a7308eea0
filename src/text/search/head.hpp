#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace ibwhy::text {

using Head = std::uint64_t;  // the first bytes of a word, which one instruction compares

inline Head head_of(std::string_view text) {
  Head head = 0;
  if (text.size() >= sizeof head) {
    std::memcpy(&head, text.data(), sizeof head);
  } else {
    std::memcpy(&head, text.data(), text.size());
  }
  return head;
}

}  // namespace ibwhy::text
