#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "input/stream.hpp"
#include "input/workbooks/workbook.hpp"
#include "model/gap.hpp"

namespace ibwhy::input {

using Parts = std::map<std::string, std::string>;  // by path

// Holds back the members of a zip file that may be parts of a workbook, since they come in any order.
class Package {
 public:
  struct Content {
    Workbook workbook;
    std::optional<Gap> problem;
    std::size_t bytes = 0;  // of memory that its cells took
  };

  explicit Package(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  bool take(const std::string& path, Stream& content);  // false for any other member, which is left unread
  bool is_too_large() const { return is_too_large_; }

  // Once all members have been offered, one of the last two ends its use.
  bool is_workbook() const { return is_open_document_ || !workbook_part_.empty(); }
  Content read_workbook();
  Parts take_parts() { return std::move(parts_); }

 private:
  std::string name_;
  Parts parts_;
  std::string workbook_part_;
  std::size_t bytes_ = 0;
  bool is_open_document_ = false;
  bool is_too_large_ = false;
};

}  // namespace ibwhy::input
