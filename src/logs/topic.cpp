#include "logs/topic.hpp"

#include <functional>

#include "model/address.hpp"

namespace ibwhy::logs {
namespace {

std::size_t hash_of(const std::string& text) { return text.empty() ? 0 : std::hash<std::string>()(text); }

Role role_of(const Topic& topic) {
  if (topic.change) return Role::LinkChange;
  if (topic.signature->symptom.empty()) return topic.signature->kinds.empty() ? Role::Listing : Role::Harmless;
  if (topic.symptom == nullptr) return Role::Fault;
  if (topic.symptom->finding.empty() && topic.symptom->escalations.empty()) return Role::Harmless;
  return topic.symptom->severity == Severity::Info || topic.is_port_down ? Role::Note : Role::Fault;
}

}  // namespace

Topic make_topic(const knowledge::Signature& signature, const Fields& fields, const knowledge::Catalog& catalog) {
  Topic topic{.signature = &signature, .symptom = catalog.refine(signature.symptom, fields)};
  if (const knowledge::Symptom* symptom = topic.symptom) {
    const knowledge::Family* family = catalog.find_family(symptom->family);
    topic.change = knowledge::change_told_by(*symptom);
    topic.is_port_down = family != nullptr && family->effect == knowledge::Effect::PortDown &&
                         symptom->blames == knowledge::Blames::OwnLink;
    topic.is_trap = symptom->blames == knowledge::Blames::LoggedLink && fields.has("trap");
    topic.may_add_up = symptom->counts_as_incident || (family != nullptr && family->counts_as_incident) ||
                       !symptom->escalations.empty() || symptom->severity != Severity::Info;
  }
  topic.role = role_of(topic);
  topic.host = hash_of(host_key(fields.text("host")));
  topic.card = hash_of(std::string(pci_card(fields.text("pci"))));
  const std::string node = fields.text(fields.has("guid") ? "guid" : "name");
  const std::string device = fields.text(fields.has("pci") ? "pci" : "device") + fields.text("interface");
  topic.port = hash_of((topic.change ? node : device) + " " + fields.text("port"));
  return topic;
}

}  // namespace ibwhy::logs
