#include "logs/log_reader.hpp"

#include "logs/message_finder.hpp"
#include "logs/observation_collector.hpp"

namespace ibwhy::logs {

struct LogReader::Shared {
  Shared(const knowledge::Catalog& catalog_to_keep, Window window_of_run)
      : catalog(catalog_to_keep), index(catalog.signatures()), window(window_of_run) {}

  knowledge::Catalog catalog;
  SignatureIndex index;
  Window window;
  Quota quota;
};

LogReader::LogReader(const knowledge::Catalog& catalog, Window window)
    : shared_(std::make_unique<Shared>(catalog, window)) {}

LogReader::~LogReader() = default;

std::unique_ptr<text::LineConsumer> LogReader::make_consumer(const std::string& source, const std::string& default_host,
                                                             Evidence& evidence) {
  auto collector = std::make_unique<ObservationCollector>(
      ObservationCollector::Input{source, default_host, shared_->window}, shared_->quota, evidence);
  return std::make_unique<MessageFinder>(shared_->index, std::move(collector));
}

}  // namespace ibwhy::logs
