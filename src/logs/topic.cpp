#include "logs/topic.hpp"

#include <functional>

#include "model/address.hpp"

namespace ibwhy::logs {
namespace {

std::size_t hash_of(std::string_view text) { return text.empty() ? 0 : std::hash<std::string_view>()(text); }

void add_meaning(const knowledge::Symptom& symptom, const knowledge::Family* family, Traits& traits) {
  traits.change = knowledge::change_told_by(symptom);
  traits.is_port_down = family != nullptr && family->effect == knowledge::Effect::PortDown &&
                        symptom.blames == knowledge::Blames::OwnLink;
  traits.may_add_up = symptom.counts_as_incident || (family != nullptr && family->counts_as_incident) ||
                      !symptom.escalations.empty() || symptom.severity != Severity::Info;
  traits.marks_restart = symptom.marks_restart;
  traits.recovers = !symptom.recovers.empty();
  if (traits.change) {
    traits.role = Role::LinkChange;
  } else if (symptom.finding.empty() && symptom.escalations.empty()) {
    traits.role = Role::Harmless;
  } else if (symptom.severity == Severity::Info || traits.is_port_down) {
    traits.role = Role::Note;
  }
}

}  // namespace

Traits traits_of(const knowledge::Signature& signature, const Fields& fields, const knowledge::Catalog& catalog) {
  Traits traits{.has_symptom = !signature.symptom.empty()};
  if (!traits.has_symptom) traits.role = signature.kinds.empty() ? Role::Listing : Role::Harmless;
  if (const knowledge::Symptom* symptom = catalog.refine(signature.symptom, fields)) {
    add_meaning(*symptom, catalog.find_family(symptom->family), traits);
    traits.is_trap = symptom->blames == knowledge::Blames::LoggedLink && fields.has("trap");
  }
  traits.host = hash_of(host_key(fields.text("host")));
  traits.card = hash_of(pci_card(fields.text("pci")));
  const std::string node = fields.text(fields.has("guid") ? "guid" : "name");
  const std::string device = fields.text(fields.has("pci") ? "pci" : "device") + fields.text("interface");
  traits.port = hash_of((traits.change ? node : device) + " " + fields.text("port"));
  return traits;
}

}  // namespace ibwhy::logs
