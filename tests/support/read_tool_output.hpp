// Runs text through the line cleaner and every format, as `explain` does.
#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "base/strings.hpp"
#include "formats/format.hpp"
#include "input/stream.hpp"

namespace ibwhy::test {

struct Read : Evidence {
  bool is_recognised = false;

  const View& view() const {
    if (views.size() != 1) throw std::runtime_error(counted(views.size(), "view") + " in place of one");
    return views.front();
  }
};

inline Read read_output(const std::string& text) {
  Read read;
  input::MemoryStream stream("input", text);
  const auto consumer = formats::make_consumer("input", read);
  const std::array<text::LineConsumer*, 1> consumers{consumer.get()};
  text::read_lines(stream, consumers);
  read.is_recognised = consumer->has_recognised_input();
  return read;
}

inline const NodeReading& node_called(const View& view, const std::string& description) {
  const auto found =
      std::ranges::find(view.nodes, description, [](const auto& node) { return node.identity.description; });
  if (found == view.nodes.end()) throw std::runtime_error("no node is called " + description);
  return *found;
}

inline const PortReading& port_of(const NodeReading& node, int number) {
  const PortReading* port = node.find_port(number);
  if (port == nullptr) throw std::runtime_error("there is no port " + std::to_string(number));
  return *port;
}

// "cn1 mlx5_0/1 - leaf1/3 4xEDR", each cable once, sorted.
inline std::vector<std::string> cables_of(const View& view) {
  std::vector<std::string> cables;
  const auto name = [](const NodeReading& node, int port) {
    return node.identity.description + "/" + std::to_string(port);
  };
  for (const NodeReading& node : view.nodes) {
    for (const PortReading& port : node.ports) {
      if (!port.peer) continue;
      const std::string near = name(node, port.number);
      const std::string far = name(view.nodes.at(port.peer->node), port.peer->port);
      const std::string rate = port.status.rate.is_known() ? " " + to_string(port.status.rate) : "";
      cables.push_back(std::min(near, far) + " - " + std::max(near, far) + rate);
    }
  }
  std::ranges::sort(cables);
  cables.erase(std::unique(cables.begin(), cables.end()), cables.end());
  return cables;
}

inline std::string replaced(std::string text, const std::string& old_text, const std::string& new_text) {
  for (std::size_t at = text.find(old_text); at != std::string::npos; at = text.find(old_text, at + new_text.size())) {
    text.replace(at, old_text.size(), new_text);
  }
  return text;
}

// As a mail program wraps: between words.
inline std::string wrapped(std::string text, std::size_t width) {
  std::size_t start = 0;
  std::size_t space = std::string::npos;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ' ' || text[at] == '\t') space = at;
    if (text[at] == '\n') start = at + 1;
    if (at >= start + width && space != std::string::npos && space > start) {
      text[space] = '\n';
      start = space + 1;
    }
  }
  return text;
}

// The views without their line numbers, which a change of form moves.
inline std::vector<View> facts_of(Read read) {
  for (View& view : read.views) {
    for (NodeReading& node : view.nodes) {
      node.line = 0;
      for (PortReading& port : node.ports) port.line = 0;
    }
  }
  return read.views;
}

}  // namespace ibwhy::test
