#include "logs/log_reader.hpp"

#include <ctime>

#include "logs/message_finder.hpp"
#include "logs/observation_collector.hpp"

namespace ibwhy::logs {

struct LogReader::Shared {
  Shared(const knowledge::Catalog& catalog_to_keep, Window window_of_run)
      : catalog(catalog_to_keep), index(catalog.signatures()), window(window_of_run), store(catalog, window, {Clock::Utc, static_cast<double>(std::time(nullptr))}) {}

  knowledge::Catalog catalog;
  SignatureIndex index;
  Window window;
  MessageStore store;
};

LogReader::LogReader(const knowledge::Catalog& catalog, Window window)
    : shared_(std::make_unique<Shared>(catalog, window)) {}

LogReader::~LogReader() = default;

std::unique_ptr<text::LineConsumer> LogReader::make_consumer(const std::string& source, const std::string& default_host,
                                                             Evidence& evidence) {
  auto collector = std::make_unique<ObservationCollector>(
      ObservationCollector::Input{source, default_host, shared_->window}, shared_->store, evidence);
  return std::make_unique<MessageFinder>(shared_->index, std::move(collector));
}

void LogReader::add_observations_to(Evidence& evidence) { shared_->store.move_to(evidence); }

}  // namespace ibwhy::logs
