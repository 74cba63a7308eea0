// One host as each tool prints it.
#pragma once

namespace ibwhy::test {

inline constexpr const char* kIbstat = R"(CA 'mlx5_2'
	CA type: MT4123
	Number of ports: 1
	Firmware version: 20.35.1012
	Hardware version: 0
	Node GUID: 0xaa00000000000010
	System image GUID: 0xaa00000000000010
	Port 1:
		State: Active
		Physical state: LinkUp
		Rate: 200
		Base lid: 41
		LMC: 0
		SM lid: 3
		Capability mask: 0xa651e848
		Port GUID: 0xaa00000000000011
		Link layer: InfiniBand
)";

inline constexpr const char* kIbstatus = R"(Infiniband device 'mlx5_2' port 1 status:
	default gid:	 fe80:0000:0000:0000:aa00:0000:0000:0011
	base lid:	 0x29
	sm lid:		 0x3
	state:		 4: ACTIVE
	phys state:	 5: LinkUp
	rate:		 200 Gb/sec (4X HDR)
	link_layer:	 InfiniBand
)";

inline constexpr const char* kDevinfo = R"(hca_id:	mlx5_2
	transport:			InfiniBand (0)
	fw_ver:				20.35.1012
	node_guid:			aa00:0000:0000:0010
	vendor_part_id:			4123
	device_cap_flags:		0x25321c36
					BAD_PKEY_CNTR
					AUTO_PATH_MIG
					XRC
	max_sge:			30
		port:	1
			state:			PORT_ACTIVE (4)
			active_mtu:		4096 (5)
			sm_lid:			3
			port_lid:		41
			link_layer:		InfiniBand
			active_width:		4X (2)
			active_speed:		50.0 Gbps (64)
			phys_state:		LINK_UP (5)
)";

inline constexpr const char* kGrep = R"(/sys/class/infiniband/mlx5_2/ports/1/lid:0x29
/sys/class/infiniband/mlx5_2/ports/1/link_layer:InfiniBand
/sys/class/infiniband/mlx5_2/ports/1/phys_state:5: LinkUp
/sys/class/infiniband/mlx5_2/ports/1/rate:200 Gb/sec (4X HDR)
/sys/class/infiniband/mlx5_2/ports/1/sm_lid:0x3
/sys/class/infiniband/mlx5_2/ports/1/state:4: ACTIVE
)";

inline constexpr const char* kLspci =
    R"(40:01.1 PCI bridge: Advanced Micro Devices, Inc. [AMD] GPP Bridge (prog-if 00 [Normal decode])
	Bus: primary=40, secondary=41, subordinate=41, sec-latency=0
		LnkCap:	Port #0, Speed 16GT/s, Width x16, ASPM L1
		CESta:	RxErr+ BadTLP- AdvNonFatalErr+

41:00.0 Infiniband controller [0207]: Mellanox Technologies MT28908 Family [ConnectX-6] [15b3:101b]
	Control: I/O- Mem+ BusMaster+
	Capabilities: [60] Express (v2) Endpoint, MSI 00
		LnkCap:	Port #0, Speed 16GT/s, Width x16, ASPM not supported
		LnkSta:	Speed 16GT/s (ok), Width x4 (downgraded)
		LnkSta2: Current De-emphasis Level: -6dB
		UESta:	DLP+ CmpltTO+ ECRC+
		UEMsk:	DLP- CmpltTO- ECRC+
		UESvrt:	DLP+ CmpltTO- ECRC-
	Kernel driver in use: mlx5_core

81:00.0 3D controller: NVIDIA Corporation GA100 (rev a1)
		LnkCap:	Port #0, Speed 16GT/s, Width x16
		LnkSta:	Speed 2.5GT/s (downgraded), Width x16 (ok)
)";

inline constexpr const char* kMlxlink = R"(Operational Info
----------------
State                           : Active
Speed                           : IB-HDR
Width                           : 2x

Troubleshooting Info
--------------------
Status Opcode                   : 15
Recommendation                  : Bad signal integrity

Module Info
-----------
Rx Power Current [dBm]          : -1.5,-12.25 [-9.5..4]
Tx Power Current [dBm]          : N/A

Physical Counters and BER Info
------------------------------
Symbol BER                      : 15E-255
Effective Physical BER          : 2E-9
Raw Physical BER                : 4E-6
)";

inline constexpr const char* kMlxlinkJson = R"({
  "result" : {
    "output" : {
      "Module Info" : { "Rx Power Current [dBm]" : "-1.5,-12.25 [-9.5..4]", "Tx Fault" : { "values" : [ "0" ] } },
      "Operational Info" : { "Speed" : "IB-HDR", "State" : "Active", "Width" : "2x" },
      "Physical Counters and BER Info" : {
        "Effective Physical BER" : "2E-9", "Raw Physical BER" : "4E-6", "Symbol BER" : "15E-255" },
      "Troubleshooting Info" : { "Recommendation" : "Bad signal integrity", "Status Opcode" : "15" }
    }
  },
  "status" : { "code" : 0, "message" : "success" }
}
)";

}  // namespace ibwhy::test
