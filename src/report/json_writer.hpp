// Writes JSON as it goes, so that a large report is never held as a tree.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::report {

class JsonWriter {
 public:
  enum class Layout : std::uint8_t { Indented, OneLine };

  explicit JsonWriter(std::ostream& out) : out_(out) {}

  JsonWriter& key(std::string_view name);
  void open_object(Layout layout = Layout::Indented) { open('{', '}', layout); }
  void open_array(Layout layout = Layout::Indented) { open('[', ']', layout); }
  void close();

  void text(std::string_view value);  // comes out as ASCII; a stray byte is replaced
  void number(std::uint64_t value);
  void real(double value);
  void boolean(bool value);
  void texts(const std::vector<std::string>& values, Layout layout = Layout::Indented);

  // Empty and zero mean "not known", and write nothing.
  void text_if_known(std::string_view name, std::string_view value);
  void number_if_known(std::string_view name, std::uint64_t value);

 private:
  struct Level {
    char closer = 0;
    bool is_indented = false;
    bool is_empty = true;
  };

  void open(char opener, char closer, Layout layout);
  void start_item();
  void start_line();

  std::ostream& out_;
  std::string buffer_;
  std::vector<Level> levels_;
  bool follows_key_ = false;
};

}  // namespace ibwhy::report
