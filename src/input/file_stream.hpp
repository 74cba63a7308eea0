#pragma once

#include <string>

#include "input/stream.hpp"
#include "os/descriptor.hpp"

namespace ibwhy::input {

// Reads a descriptor from where it stands.
class FileStream final : public Stream {
 public:
  FileStream(std::string name, os::Descriptor file);

  std::optional<PlainFile> plain_file() const override { return plain_; }
  int error() const { return error_; }  // the errno that ended it early, or zero

 private:
  std::size_t read_some(std::span<char> buffer) override;

  os::Descriptor file_;
  std::optional<PlainFile> plain_;
  bool has_ended_ = false;  // a terminal gives its end of file only once
  int error_ = 0;
};

}  // namespace ibwhy::input
