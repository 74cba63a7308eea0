// Reads the XML of a workbook with libxml2, within limits and with no entities.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/gap.hpp"

namespace ibwhy::input {

// Thrown to give up on a workbook. The gap has no source yet.
struct WorkbookRefusal {
  Gap gap;
};

[[noreturn]] void refuse_damaged(std::string_view part);

// Names come without their namespaces.
class XmlAttributes {
 public:
  explicit XmlAttributes(std::span<const unsigned char*> slots) : slots_(slots) {}

  std::string_view operator[](std::string_view name) const;  // empty if there is none

 private:
  std::span<const unsigned char*> slots_;
};

class XmlHandler {
 public:
  XmlHandler() = default;
  XmlHandler(const XmlHandler&) = delete;
  XmlHandler& operator=(const XmlHandler&) = delete;
  virtual ~XmlHandler() = default;

  virtual void open(std::string_view tag, const XmlAttributes& attributes) = 0;
  virtual void close(std::string_view /*tag*/) {}
  virtual void add(std::string_view /*text*/) {}
};

// Throws a WorkbookRefusal, or what the handler throws.
void parse_xml(std::string_view part, std::string_view xml, XmlHandler& handler);

}  // namespace ibwhy::input
