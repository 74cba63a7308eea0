#include "report/json_writer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace ibwhy::report {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{1} << 16U;

bool stands_for_itself(char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; }

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  buffer_ += ": ";
  follows_key_ = true;
  return *this;
}

void JsonWriter::open(char opener, char closer, Layout layout) {
  start_item();
  buffer_ += opener;
  levels_.push_back({closer, layout == Layout::Indented && (levels_.empty() || levels_.back().is_indented)});
}

void JsonWriter::close() {
  const Level level = levels_.back();
  levels_.pop_back();
  if (level.is_indented && !level.is_empty) start_line();
  buffer_ += level.closer;
  if (levels_.empty()) buffer_ += '\n';
  if (levels_.empty() || buffer_.size() >= kBufferBytes) {
    out_ << buffer_;
    buffer_.clear();
  }
}

void JsonWriter::text(std::string_view value) {
  start_item();
  if (std::ranges::all_of(value, stands_for_itself)) {
    buffer_.append(1, '"').append(value).append(1, '"');
  } else {
    buffer_ += nlohmann::json(value).dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
  }
}

void JsonWriter::number(std::uint64_t value) {
  start_item();
  buffer_ += std::to_string(value);
}

void JsonWriter::real(double value) {
  start_item();
  buffer_ += nlohmann::json(value).dump();
}

void JsonWriter::boolean(bool value) {
  start_item();
  buffer_ += value ? "true" : "false";
}

void JsonWriter::texts(const std::vector<std::string>& values, Layout layout) {
  open_array(layout);
  for (const std::string& value : values) text(value);
  close();
}

void JsonWriter::text_if_known(std::string_view name, std::string_view value) {
  if (!value.empty()) key(name).text(value);
}

void JsonWriter::number_if_known(std::string_view name, std::uint64_t value) {
  if (value != 0) key(name).number(value);
}

void JsonWriter::start_item() {
  if (std::exchange(follows_key_, false) || levels_.empty()) return;
  Level& level = levels_.back();
  if (!std::exchange(level.is_empty, false)) buffer_ += level.is_indented ? "," : ", ";
  if (level.is_indented) start_line();
}

void JsonWriter::start_line() { buffer_.append(1, '\n').append(2 * levels_.size(), ' '); }

}  // namespace ibwhy::report
