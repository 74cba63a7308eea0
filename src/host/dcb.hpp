// An interface's priority flow control and trust, which the kernel gives to anyone over netlink and not in sysfs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/roce.hpp"

namespace ibwhy::host {

// A live tree has the kernel's reply as a file of this folder, so that it is asked like any other read that can hang.
inline constexpr std::string_view kDcbFolder = "netlink/dcb/";

// Sends DCB_CMD_IEEE_GET. It waits for the kernel's network lock, and the driver may ask its firmware.
std::optional<std::string> ask_for_dcb(const std::string& interface);
// Sets nothing from an error, as a driver without DCB gives.
void set_from_dcb_reply(InterfaceReading& interface, std::string_view reply);

}  // namespace ibwhy::host
