// Where each JSON value of a snapshot goes. The parser fills a Case directly, and never builds a tree.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <variant>

#include "model/evidence.hpp"

namespace ibwhy::snapshot {

struct SnapshotDamage : std::exception {
  explicit SnapshotDamage(Gap problem) : gap(std::move(problem)) {}
  const char* what() const noexcept override { return "a damaged snapshot"; }

  Gap gap;  // with no source yet
};

using Scalar = std::variant<bool, std::uint64_t, double, std::string>;

struct SlotContext {
  std::string key;             // the latest
  std::size_t bytes_held = 0;  // by all that was read from this input

  void hold(std::size_t bytes);  // throws past the limit
  [[noreturn]] void refuse() const;
};

struct Slot;

// What a type accepts; the rest is null.
struct SlotKind {
  void (*set)(void* target, Scalar& value, SlotContext& context) = nullptr;
  Slot (*member)(void* target, SlotContext& context) = nullptr;
  Slot (*append)(void* target, SlotContext& context) = nullptr;
  void (*drop_last)(void* target) = nullptr;
};

struct Slot {
  void* target = nullptr;
  const SlotKind* kind = nullptr;  // none: the value is skipped
};

Slot slot_of_case(Case& target);

}  // namespace ibwhy::snapshot
