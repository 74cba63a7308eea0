// A link's error correction, as mlxlink and ibdiagnet name it.
#pragma once

#include <string>
#include <string_view>

#include "base/strings.hpp"
#include "model/signal.hpp"

namespace ibwhy::formats {

// "No FEC", "NO-FEC", "Standard_RS-FEC - (544,514)", "MLNX_RS_271_257_PLR"
inline Correction parse_correction(std::string_view mode) {
  const std::string name = to_lower(mode);
  if (contains(name, "plr") || contains(name, "llr")) return Correction::Retransmission;
  if (name == "no fec" || name == "no-fec" || name == "no_fec") return Correction::None;
  const bool names_a_code = contains(name, "fec") || contains(name, "rs_") || contains(name, "-rs");
  return names_a_code && !name.starts_with("no") ? Correction::Fec : Correction::Unknown;
}

}  // namespace ibwhy::formats
