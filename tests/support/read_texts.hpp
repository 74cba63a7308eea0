#pragma once

#include "app/collect.hpp"
#include "support/scratch_folder.hpp"

namespace ibwhy::test {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

// As `explain` reads them at that time, each from a file of that name.
inline Case read_named_texts(const NamedTexts& files, Moment time = {}) {
  static const knowledge::Catalog kCatalog = knowledge::Catalog::load();
  const ScratchFolder folder;
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const auto& [name, text] : files) paths.push_back(folder.write(name, text));
  logs::LogReader reader(kCatalog, {});
  Case evidence{.time = time};
  app::read_inputs(paths, reader, evidence);
  return evidence;
}

inline Case read_texts(const std::vector<std::string>& texts, Moment time) {
  NamedTexts files;
  files.reserve(texts.size());
  for (const std::string& text : texts) files.emplace_back(std::to_string(files.size()), text);
  return read_named_texts(files, time);
}

}  // namespace ibwhy::test
