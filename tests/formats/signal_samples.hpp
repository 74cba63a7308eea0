// Output that shows the physical layer.
#pragma once

#include <string>

#include "formats/fabric_samples.hpp"

namespace ibwhy::test {

inline const std::string kMlxlinkCounts = R"(Operational Info
----------------
State                           : Active
Width                           : 2x
FEC                             : LL-FEC - (271,257) + PLR

Module Info
-----------
Cable Type                      : Passive copper cable
Tx Power Current [dBm]          : N/A

Physical Counters and BER Info
------------------------------
Time Since Last Clear [Min]     : 12.5
Symbol Errors                   : 9
Symbol BER                      : 1E-13
Raw Physical Errors Per Lane    : 700,81
Raw Physical BER                : 4E-6

Histogram of FEC Errors
-----------------------
Header                          : Range 	Occurrences
Bin 0                           : [0]   	5000
Bin 1                           : [1:3] 	60
Bin 2                           : [4:7] 	2
)";

inline std::string cable_record(const std::string& title, const std::string& rows) {
  const std::string rule(55, '-');
  return rule + "\n" + title + "\n" + rule + "\n" + rows + "\n\n";
}

inline const std::string kFirstOfCage = "Port=5 Lid=0x0003 GUID=0x0002c90300000100 Port Name=leaf1/U1/P1/3/1";
inline const std::string kSecondOfCage = "Port=6 Lid=0x0003 GUID=0x0002c90300000100 Port Name=leaf1/U1/P1/3/2";

inline const std::string kOpticalRows = R"(Source: PHY_DD
Identifier: OSFP (0x08)
Vendor: Lumen Works
OUI: 0x0a0b0c
PN: LW-8SR
SN: LW0042
Length: NA
Type: 850 nm VCSEL
Temperature: 51C
RX1 Power: -999.999 mW, 0.000 dBm
RX2 Power: 1.259 mW, 1.000 dBm
RX3 Power: inf mW, 65533.000 dBm
RX4 Power: inf mW, 65496.000 dBm
TX1 Bias: 8.000 mA
TX2 Bias: 8.250 mA
TX3 Bias: 8.500 mA
TX4 Bias: 8.750 mA
TX1 Power: 1.259 mW, 1.000 dBm
TX2 Power: 1.259 mW, 1.000 dBm
TX3 Power: 1.259 mW, 1.000 dBm
TX4 Power: inf mW, 65535.000 dBm
Supply Voltage Reporting: 3290000uV
AlarmTemperatureHighThresh: 75C
AlarmTemperatureLowThresh: -3C
AlarmVoltageHighThresh: 3600000uV
AlarmVoltageLowThresh: 3000000uV
RXPowerHighThresh: 5
RXPowerLowThresh: 65528
TXPowerHighThresh: 5
TXPowerLowThresh: 65531
TXBiasHighThresh: 6000
TXBiasLowThresh: 2000
)";

inline const std::string kCables = kOpening + cable_record(kFirstOfCage, kOpticalRows) + kClosing;

inline const std::string kPhyRows = R"(NIC statistics:
     rx_packets: 700
     rx_pcs_symbol_err_phy: 12
     rx_corrected_bits_phy: 1001
     rx_err_lane_0_phy: 100
     rx_err_lane_1_phy: 200
     rx_err_lane_2_phy: 300
     rx_err_lane_3_phy: 400
)";

}  // namespace ibwhy::test
