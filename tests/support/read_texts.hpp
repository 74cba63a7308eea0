#pragma once

#include "app/collect.hpp"
#include "support/scratch_folder.hpp"

namespace ibwhy::test {

// As `explain` reads them at that time, each from a file of its own.
inline Case read_texts(const std::vector<std::string>& texts, Moment time) {
  static const knowledge::Catalog kCatalog = knowledge::Catalog::load();
  const ScratchFolder folder;
  std::vector<std::string> paths;
  paths.reserve(texts.size());
  for (const std::string& text : texts) paths.push_back(folder.write(std::to_string(paths.size()), text));
  logs::LogReader reader(kCatalog, {});
  Case evidence{.time = time};
  app::read_inputs(paths, reader, evidence);
  return evidence;
}

}  // namespace ibwhy::test
