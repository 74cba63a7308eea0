#include "knowledge/engines.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <re2/re2.h>

#include <algorithm>

namespace ibwhy::knowledge {
namespace {

// For each expression, mostly for the states that RE2 caches. Its own default of 8 MB is meant for a few expressions.
constexpr std::int64_t kMostRegexBytes = 2 << 20;
constexpr std::uint32_t kMostBacktracking = 2000;  // steps from one place in the text
constexpr std::uint32_t kMostQuickGroups = 64;

re2::StringPiece piece(std::string_view text) { return {text.data(), text.size()}; }

RE2::Options linear_options() {
  RE2::Options options;
  options.set_encoding(RE2::Options::EncodingLatin1);  // so that `.` also crosses a stray byte
  options.set_log_errors(false);
  options.set_max_mem(kMostRegexBytes);
  return options;
}

// What one thread needs to run any expression.
struct QuickScratch {
  QuickScratch() { pcre2_set_match_limit(context.get(), kMostBacktracking); }

  std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> data{
      pcre2_match_data_create(kMostQuickGroups, nullptr), pcre2_match_data_free};
  std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> context{pcre2_match_context_create(nullptr),
                                                                                    pcre2_match_context_free};
};

}  // namespace

LinearRegex::LinearRegex(const std::string& expression) : regex_(std::make_unique<RE2>(expression, linear_options())) {}

LinearRegex::~LinearRegex() = default;

const std::string& LinearRegex::error() const { return regex_->error(); }

std::vector<std::string> LinearRegex::group_names() const {
  std::vector<std::string> names(1);
  for (const auto& [number, name] : regex_->CapturingGroupNames()) {
    names.resize(static_cast<std::size_t>(number) + 1);
    names.back() = name;
  }
  return names;
}

bool LinearRegex::matches_whole(std::string_view text) const {
  return regex_->Match(piece(text), 0, text.size(), RE2::ANCHOR_BOTH, nullptr, 0);
}

bool LinearRegex::search(std::string_view text, std::size_t from, Groups& groups) const {
  thread_local std::vector<re2::StringPiece> pieces;
  pieces.resize(groups.size());
  if (!regex_->Match(piece(text), from, text.size(), RE2::UNANCHORED, pieces.data(), static_cast<int>(pieces.size())))
    return false;
  std::ranges::transform(pieces, groups.begin(),
                         [](auto group) { return std::string_view(group.data(), group.size()); });
  return true;
}

QuickRegex::QuickRegex(const std::string& expression) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_ = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(expression.data()), expression.size(),
                        PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_UTF, &error, &offset, nullptr);
  // Where the system forbids new machine code, the library interprets the expression instead.
  has_machine_code_ = code_ != nullptr && pcre2_jit_compile(code_, PCRE2_JIT_COMPLETE) == 0;
}

QuickRegex::~QuickRegex() { pcre2_code_free(code_); }

QuickRegex::Outcome QuickRegex::search(std::string_view text, std::size_t from, Groups& groups) const {
  if (code_ == nullptr || text.size() > kLongestText) return Outcome::GaveUp;
  thread_local const QuickScratch kScratch;
  const auto match = has_machine_code_ ? pcre2_jit_match : pcre2_match;
  const int count = match(code_, reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), from, 0, kScratch.data.get(),
                          kScratch.context.get());
  if (count <= 0) return count == PCRE2_ERROR_NOMATCH ? Outcome::Absent : Outcome::GaveUp;
  const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(kScratch.data.get());
  for (std::size_t group = 0; group < groups.size(); ++group, ends += 2) {
    const bool took_part = group < static_cast<std::size_t>(count) && ends[0] != PCRE2_UNSET;
    groups[group] = took_part ? text.substr(ends[0], ends[1] - ends[0]) : std::string_view();
  }
  return Outcome::Found;
}

}  // namespace ibwhy::knowledge
